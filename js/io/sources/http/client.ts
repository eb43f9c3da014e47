// Sends requests with the user's headers, and keeps those headers from other origins and from error messages.
import { invalidArgument } from "../../../errors.js";
import { IN_BROWSER } from "../environment.js";
import type { RemoteOptions } from "../types.js";
import { httpError } from "./errors.js";
import { noteSecrets } from "./explanation.js";
import { discardBody } from "./response.js";

/** Sends one request for an address. It throws a `TfDataError` for a failure that a retry cannot cure. */
export type Client = (
  address: string,
  init: Pick<RequestInit, "cache" | "signal"> & { headers: Headers },
) => Promise<Response>;

const REDIRECTS = [301, 302, 303, 307, 308];
const MAX_REDIRECTS = 20;

export function checkedHeaders({ headers, fetch }: RemoteOptions): Headers {
  if (fetch != null && typeof fetch !== "function") throw invalidArgument("must be a function", "fetch");
  try {
    return new Headers((headers ?? {}) as HeadersInit);
  } catch {
    // The runtime's own message would quote the value.
    throw invalidArgument(
      "must be an object of header names and values, with no line breaks or other special characters",
      "headers",
    );
  }
}

/** `authorize` adds the credentials of a bucket to the headers. */
export function createClient(
  options: RemoteOptions,
  authorize?: (url: string, headers: Headers) => Promise<void> | void,
): Client {
  const given = checkedHeaders(options);
  const send = options.fetch ?? ((url, init) => fetch(url, init));
  return async (address, init) => {
    const secret = new Headers(given);
    await authorize?.(address, secret);
    const [names, values] = [[...secret.keys()], [...secret.values()]];
    // A browser drops only this header on a redirect, and does not let a script follow the redirect itself.
    const redirect = names.some((name) => !IN_BROWSER || name !== "authorization") ? "manual" : "follow";
    let headers = new Headers([...secret, ...init.headers]);
    for (let [url, count] = [address, 0]; ; count++) {
      const response = await send(url, { ...init, headers: Object.fromEntries(headers), redirect });
      const location = REDIRECTS.includes(response.status) && response.headers.get("location");
      if (response.type === "opaqueredirect") {
        const cause = "the server answered with a redirect, which a browser cannot follow without passing `headers` on";
        throw httpError(address, cause, {
          reason: "http-status",
          advice: "Open the final address, or send only Authorization",
        });
      }
      if (!location || !URL.canParse(location, url)) return noteSecrets(response, values);
      discardBody(response);
      const target = new URL(location, url);
      if (count === MAX_REDIRECTS || !/^https?:$/.test(target.protocol)) {
        throw httpError(address, "the server's redirects do not lead to a file", { reason: "http-status" });
      }
      if (target.origin !== new URL(url).origin) headers = init.headers;
      url = target.href;
    }
  };
}
