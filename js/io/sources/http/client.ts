// Sends requests with the user's headers, and keeps those headers from other origins and from error messages.
import { type Warning, invalidArgument } from "../../../errors.js";
import { IN_BROWSER } from "../environment.js";
import type { RemoteOptions } from "../types.js";
import { httpError } from "./errors.js";
import { noteSecrets } from "./explanation.js";
import { discardBody } from "./response.js";

/** `url` is what errors show. For an object in a bucket it is not an HTTP address, and the client translates it. */
export interface Address {
  url: string;
  client: Client;
}

export type RequestOptions = Pick<RequestInit, "cache" | "method" | "signal"> & { headers: Headers };

export interface Client {
  /** Sends one request. If it throws a `TfDataError`, a retry can cure only one with the reason `server-busy`. */
  send(url: string, options: RequestOptions): Promise<Response>;
  /** Returns the origin that a request for the address goes to first. */
  originOf(url: string): string;
  onWait: (warning: Warning) => void;
}

/** The part that a bucket plays in a request and its redirects. */
export interface RequestHooks {
  /** Adds credentials to the headers. It is called again for the target of each redirect. */
  authorize?(url: string, headers: Headers): Promise<void> | void;
  /** Returns true if the redirect is to be returned, and not followed. A browser does not show redirects. */
  stopsAt?(redirect: Response): Promise<boolean> | boolean;
}

export interface HttpClient extends Client {
  send(url: string, options: RequestOptions, hooks?: RequestHooks): Promise<Response>;
}

const REDIRECTS = [301, 302, 303, 307, 308];
const MAX_REDIRECTS = 20;

/** Checks all the options for servers, and returns the headers. */
export function checkedHeaders(options: RemoteOptions): Headers {
  for (const name of ["fetch", "onWait"] as const) {
    if (options[name] != null && typeof options[name] !== "function") throw invalidArgument("must be a function", name);
  }
  try {
    return new Headers((options.headers ?? {}) as HeadersInit);
  } catch {
    // The runtime's own message would quote the value.
    throw invalidArgument(
      "must be an object of header names and values, with no line breaks or other special characters",
      "headers",
    );
  }
}

/** A program that waits for minutes without a word looks as if it hangs. */
function warnOnConsole({ message }: Warning): void {
  console.warn(`tfdata-wasm: ${message}`);
}

export function createClient(options: RemoteOptions): HttpClient {
  const given = checkedHeaders(options);
  const fetchUrl = options.fetch ?? ((url, init) => fetch(url, init));

  async function send(address: string, init: RequestOptions, hooks: RequestHooks = {}): Promise<Response> {
    const secrets: string[] = [];
    let hasLeftOrigin = false;
    for (let [url, count] = [address, 0]; ; count++) {
      const secret = new Headers(hasLeftOrigin ? {} : given);
      await hooks.authorize?.(url, secret);
      secrets.push(...secret.values());
      const headers = Object.fromEntries(new Headers([...secret, ...init.headers]));
      const redirect = followsRedirectsItself(secret, hooks) ? "manual" : "follow";
      const response = noteSecrets(await fetchUrl(url, { ...init, headers, redirect }), secrets);
      if (response.type === "opaqueredirect") {
        const cause = "the server answered with a redirect, which a browser cannot follow without passing `headers` on";
        throw httpError(address, cause, {
          reason: "http-status",
          advice: "Open the final address, or send only Authorization",
        });
      }
      const location = REDIRECTS.includes(response.status) && response.headers.get("location");
      if (!location || !URL.canParse(location, url) || (await hooks.stopsAt?.(response))) return response;
      discardBody(response);
      const target = new URL(location, url);
      if (count === MAX_REDIRECTS || !/^https?:$/.test(target.protocol)) {
        throw httpError(address, "the server's redirects do not lead to a file", { reason: "http-status" });
      }
      hasLeftOrigin ||= target.origin !== new URL(url).origin;
      url = target.href;
    }
  }

  return { send, originOf: (url) => new URL(url).origin, onWait: options.onWait ?? warnOnConsole };
}

/** A browser drops only `Authorization` on a redirect, and does not let a script follow the redirect itself. */
function followsRedirectsItself(secret: Headers, hooks: RequestHooks): boolean {
  const names = [...secret.keys()];
  return IN_BROWSER ? names.some((name) => name !== "authorization") : names.length > 0 || "stopsAt" in hooks;
}
