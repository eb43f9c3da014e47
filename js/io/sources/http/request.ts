// Sends one HTTP request, and repeats it after a failure that may be temporary.
import { TfDataError } from "../../../errors.js";
import { sleep } from "../../../promises.js";
import { IN_BROWSER } from "../environment.js";
import type { Client } from "./client.js";
import { networkError, statusError } from "./errors.js";
import { discardBody } from "./response.js";

/** `url` is what errors show. For an object in a bucket it is not an HTTP address, and the client translates it. */
export interface Address {
  url: string;
  client: Client;
}

/** The milliseconds to wait before each retry. */
export const RETRY_DELAYS = [50, 200, 800];
const TEMPORARY_STATUSES = [408, 429, 500, 502, 503, 504];
/** If `Retry-After` asks for a longer wait, the request fails at once, because an earlier retry would be refused. */
const MAX_RETRY_AFTER_SECONDS = 60;

const CORS_ADVICE = "If the server is up, it may not allow requests from this page's origin (CORS)";

/**
 * Returns the first response whose status is not a temporary failure. `range` is a byte range such as `0-99`.
 * `networkRetries` limits the retries of a request that gets no response at all.
 */
export async function request(
  { url, client }: Address,
  range: string | null,
  signal: AbortSignal,
  networkRetries = RETRY_DELAYS.length,
): Promise<Response> {
  // A browser's cache would hide a change to the file, and could combine ranges from different versions of it.
  const init = { headers: new Headers(range ? { range: `bytes=${range}` } : {}), cache: "no-store", signal } as const;
  for (let retries = 0; ; retries++) {
    const response = await client(url, init).catch((thrown) => {
      signal.throwIfAborted();
      if (thrown instanceof TfDataError) throw thrown;
      if (retries < networkRetries) return undefined;
      const advice = IN_BROWSER ? CORS_ADVICE : undefined;
      throw networkError(url, "the request failed", thrown, { reason: "request-failed", advice });
    });
    const seconds = response ? retryAfterSeconds(response) : 0;
    if (response) {
      if (!TEMPORARY_STATUSES.includes(response.status)) return response;
      if (seconds > MAX_RETRY_AFTER_SECONDS) {
        const remark = `, and asked for a wait of ${Math.ceil(seconds)} seconds. The longest wait is ${MAX_RETRY_AFTER_SECONDS} seconds`;
        throw await statusError(url, response, { remark, reason: "server-busy", advice: "Try again later" });
      }
      if (retries === RETRY_DELAYS.length) {
        throw await statusError(url, response, { reason: "server-busy", advice: "Try again later" });
      }
      discardBody(response);
    }
    await sleep(Math.max(RETRY_DELAYS[retries], seconds * 1000), signal);
  }
}

/** `Retry-After` is a number of seconds or a date. Returns 0 if it is missing or malformed. */
function retryAfterSeconds({ headers }: Response): number {
  const value = headers.get("retry-after") ?? "";
  if (/^[\d.]*$/.test(value)) return Number(value) || 0;
  // The date is compared with the server's clock, since ours may differ. One of HTTP's date formats omits "GMT".
  const now = Date.parse(headers.get("date") ?? "") || Date.now();
  return (Date.parse(value.replace(/(?<=:\d\d \d{4})$/, " GMT")) - now) / 1000 || 0;
}
