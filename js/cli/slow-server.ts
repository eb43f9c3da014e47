// Tells the user why nothing happens while a server is slow or busy.
import type { RemoteOptions, Warning } from "tfdata-wasm";
import { log } from "./terminal.js";

const WARNING_SECONDS = 15;

const warnedHosts = new Set<string>();

/** The options for every call of the library that may reach a server. `headers` are those of `--header`. */
export function remoteOptions(headers: [string, string][] | undefined): RemoteOptions {
  return { headers, onWait: warnOfWait };
}

function warnOfWait({ message }: Warning): void {
  log("warning", message);
}

/** The option `fetch` would do too, but a dataset that has one is read without threads. */
export function warnOfSlowServers(): void {
  const original = fetch;
  globalThis.fetch = (url, init) => warnIfSlow(url instanceof Request ? url.url : url, original(url, init));
}

/** Warns once for each host. */
function warnIfSlow(url: string | URL, response: Promise<Response>): Promise<Response> {
  const timer = setTimeout(() => {
    const { host } = new URL(url);
    if (!warnedHosts.has(host))
      log("warning", `${host} has not answered for ${WARNING_SECONDS} seconds. Ctrl-C stops the wait`);
    warnedHosts.add(host);
  }, WARNING_SECONDS * 1000);
  return response.finally(() => clearTimeout(timer));
}
