// Tells the user when a server is slow to answer, since Node waits five minutes before it gives a request up.
import { log } from "./terminal.js";

const WARNING_SECONDS = 15;

const warnedHosts = new Set<string>();

/** Works like `fetch`, and warns once for each host. */
export function fetchAndWarnIfSlow(url: string, init: RequestInit): Promise<Response> {
  const timer = setTimeout(() => {
    const { host } = new URL(url);
    if (!warnedHosts.has(host))
      log("warning", `${host} has not answered for ${WARNING_SECONDS} seconds. Ctrl-C stops the wait`);
    warnedHosts.add(host);
  }, WARNING_SECONDS * 1000);
  return fetch(url, init).finally(() => clearTimeout(timer));
}
