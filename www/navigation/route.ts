// A route says what the page shows. It is kept in the URL's fragment, which a browser never sends to a server.
import { redactUrls } from "tfdata-wasm";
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

/** What stands for a query string or a password in the page's address, which is shared and kept in the history. */
export const STAND_IN = /\?REDACTED-\w+$/;

const wholeUrls = new Map<string, string>();

/** Returns the URL, or else a stand-in for it that has none of its secrets. */
export function shownUrl(url: string): string {
  const start = redactUrls(url).replace(/[?#].*/s, "");
  // In the address of a bucket, a question mark is a wildcard.
  if (start === url || STAND_IN.test(url) || /^(s3|gs):\/\/[^/@]*(\/|$)/i.test(url)) return url;
  const [known] = [...wholeUrls].find(([, whole]) => whole === url) ?? [];
  const shown = known ?? `${start}?REDACTED-${Math.random().toString(36).slice(2, 10)}`;
  wholeUrls.set(shown, url);
  return shown;
}

/** A stand-in from before a reload, or from a link, stays as it is. */
export const wholeUrl = (shown: string | undefined): string | undefined => wholeUrls.get(shown ?? "") ?? shown;

/** The values are not checked here. The library checks the reading choices, and the views check the place. */
export function parseRoute(fragment: string): Route {
  const parameters = new URLSearchParams(fragment.replace(/^#/, ""));
  const route: Route = Object.fromEntries(
    KEYS.filter((key) => parameters.has(key)).map((key) => [key, parameters.get(key)]),
  );
  return { ...route, url: wholeUrl(route.url) };
}

export function formatRoute(route: Route): string {
  const shown = { ...route, url: route.url && shownUrl(route.url) };
  return String(new URLSearchParams(KEYS.flatMap((key) => (shown[key] === undefined ? [] : [[key, shown[key]]]))));
}

/** Returns the route of another dataset in the same input. No choice that was made for this one applies to it. */
export const withPart = ({ sample, url, local }: Route, part?: string): Route => ({ sample, url, local, part });

/** Two routes with the same key show the same input, read in the same way. */
export const inputKey = (route: Route): string =>
  formatRoute({ ...route, where: undefined, tab: undefined, element: undefined });
