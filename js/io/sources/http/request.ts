// Sends one HTTP request, and repeats it after a failure that may be temporary.
import { TfDataError } from "../../../errors.js";
import { IN_BROWSER } from "../environment.js";
import type { Address } from "./client.js";
import type { Transfer } from "./connections.js";
import { networkError } from "./errors.js";
import { Retries, TEMPORARY_STATUSES } from "./retries.js";
import { SilenceError, withTimeout } from "./timeout.js";

const CORS_ADVICE = "If the server is up, it may not allow requests from this page's origin (CORS)";

/**
 * Returns the first response whose status is not a temporary failure. `range` is a byte range such as `0-99`.
 * `networkRetries` limits the retries of a request that gets no response at all.
 */
export async function request(
  address: Address,
  range: string | null,
  transfer: Transfer,
  networkRetries?: number,
): Promise<Response> {
  const retries = new Retries(address, transfer);
  for (;;) {
    let response: Response;
    try {
      response = await sendOnce(address, range, transfer.signal);
    } catch (thrown) {
      transfer.signal.throwIfAborted();
      if (thrown instanceof TfDataError) {
        if (thrown.reason !== "server-busy") throw thrown;
        await retries.afterError(thrown);
      } else await retries.afterError(requestFailedError(address.url, thrown), networkRetries);
      continue;
    }
    if (!TEMPORARY_STATUSES.includes(response.status)) return response;
    await retries.afterResponse(response);
  }
}

function sendOnce({ url, client }: Address, range: string | null, signal: AbortSignal): Promise<Response> {
  const timeout = new AbortController();
  const response = client.send(url, {
    headers: new Headers(range ? { range: `bytes=${range}` } : {}),
    // A browser's cache would hide a change to the file, and could combine ranges from different versions of it.
    cache: "no-store",
    signal: AbortSignal.any([signal, timeout.signal]),
  });
  return withTimeout(response, () => timeout.abort());
}

function requestFailedError(url: string, thrown: unknown): TfDataError {
  const advice = IN_BROWSER && !(thrown instanceof SilenceError) ? CORS_ADVICE : undefined;
  return networkError(url, "the request failed", thrown, { reason: "request-failed", advice });
}
