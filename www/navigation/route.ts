// A route says what the page shows. It is kept in the URL's fragment, which a browser never sends to a server.
import type { ReadingChoices } from "../worker/input.js";

/** With none of these set, the page opens its `?manifest=`, or else shows the start page. */
interface RouteSource {
  sample?: string;
  url?: string;
  /** Identifies picked, dropped or pasted data, which is held in memory. */
  local?: string;
  /** Shows the start page although there is a manifest. */
  start?: string;
}

/** The place within a dataset or a message. Changing it does not reopen the input. */
export interface RoutePlace {
  tab?: string;
  /** The index of the element that is open. */
  element?: string;
  /** The condition that the table and the gallery are filtered by. `element` then counts its matches. */
  where?: string;
}

export type Route = RouteSource & ReadingChoices & RoutePlace;

const KEYS = [
  "sample",
  "url",
  "local",
  "start",
  "part",
  "readAs",
  "records",
  "compression",
  "split",
  "declared",
  "where",
  "tab",
  "element",
] as const;

export const manifestAddress = new URLSearchParams(location.search).get("manifest");

export const START_ROUTE: Route = manifestAddress ? { start: "" } : {};

/** The values are not checked here. The library checks the reading choices, and the views check the place. */
export function parseRoute(fragment: string): Route {
  const parameters = new URLSearchParams(fragment.replace(/^#/, ""));
  return Object.fromEntries(KEYS.filter((key) => parameters.has(key)).map((key) => [key, parameters.get(key)]));
}

export function formatRoute(route: Route): string {
  return String(new URLSearchParams(KEYS.flatMap((key) => (route[key] === undefined ? [] : [[key, route[key]]]))));
}

/** Two routes with the same key show the same input, read in the same way. */
export const inputKey = (route: Route): string =>
  formatRoute({ ...route, where: undefined, tab: undefined, element: undefined });
