// Keeps the route in step with the browser's history.
import { useEffect, useState } from "preact/hooks";
import { type Route, formatRoute, inputKey, parseRoute, shownUrl, wholeUrl } from "./route.js";
import { confirmDiscardingEdits } from "./unsaved-edits.js";

/** Browsers refuse more than about three history changes a second, and a held arrow key would make more. */
const MIN_REPLACE_INTERVAL_MS = 350;

/** A link cannot set a history entry's state, so consent that is recorded there was given on this page. */
interface HistoryState {
  allowedUrl?: string;
}

const allowedUrlInHistory = () => wholeUrl((history.state as HistoryState | null)?.allowedUrl);

export class Router {
  route = parseRoute(location.hash);
  /** The URL that the person typed, or agreed to open. */
  allowedUrl = allowedUrlInHistory();
  readonly #onChange: () => void;
  #lastReplaceTime = -Infinity;
  #pendingReplace: number | undefined;

  constructor(onChange: () => void) {
    this.#onChange = onChange;
    this.#hideSecrets();
  }

  /** Goes to a new view, from which Back returns. */
  push(route: Route, allowedUrl = this.allowedUrl): void {
    if (!this.#mayLeaveFor(route)) return;
    if (this.#pendingReplace !== undefined) this.#write("replaceState");
    const isSame = formatRoute(route) === formatRoute(this.route);
    this.#set(route, allowedUrl);
    this.#write(isSame ? "replaceState" : "pushState");
  }

  /** Changes the current view, without adding to the history. */
  replace(route: Route): void {
    this.#set(route, this.allowedUrl);
    const replaceNow = (): void => {
      this.#lastReplaceTime = performance.now();
      this.#write("replaceState");
    };
    const wait = this.#lastReplaceTime + MIN_REPLACE_INTERVAL_MS - performance.now();
    if (wait <= 0) replaceNow();
    else this.#pendingReplace ??= setTimeout(replaceNow, wait);
  }

  /** Handles Back, Forward, and a fragment that was typed or linked to. */
  readonly onPopState = (): void => {
    const route = parseRoute(location.hash);
    // The browser has already moved, so staying means adding the current route again.
    if (!this.#mayLeaveFor(route)) return this.#write("pushState");
    this.#cancelPendingReplace();
    this.#set(route, allowedUrlInHistory());
    this.#hideSecrets();
  };

  /** A link may have been made by hand, with a signed URL in it. */
  #hideSecrets(): void {
    const url = new URLSearchParams(location.hash.slice(1)).get("url");
    if (url && shownUrl(url) !== url) this.#write("replaceState");
  }

  #mayLeaveFor(route: Route): boolean {
    const staysOnElement = inputKey(route) === inputKey(this.route) && route.element === this.route.element;
    return staysOnElement || confirmDiscardingEdits();
  }

  #set(route: Route, allowedUrl: string | undefined): void {
    this.route = route;
    this.allowedUrl = allowedUrl;
    this.#onChange();
  }

  #write(method: "pushState" | "replaceState"): void {
    this.#cancelPendingReplace();
    const fragment = formatRoute(this.route);
    const state: HistoryState = { allowedUrl: this.allowedUrl && shownUrl(this.allowedUrl) };
    history[method](state, "", location.pathname + location.search + (fragment && `#${fragment}`));
  }

  #cancelPendingReplace(): void {
    clearTimeout(this.#pendingReplace);
    this.#pendingReplace = undefined;
  }
}

export function useRouter(): Router {
  const [, setVersion] = useState(0);
  const [router] = useState(() => new Router(() => setVersion((version) => version + 1)));
  useEffect(() => {
    addEventListener("popstate", router.onPopState);
    return () => removeEventListener("popstate", router.onPopState);
  }, [router]);
  return router;
}
