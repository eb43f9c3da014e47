// Fetches part of a file over HTTP: tries again where that is safe, and never joins two versions of the file.
import { TfDataError } from "../../errors.js";
import { ignore, untilAborted } from "../../promises.js";
import { IN_BROWSER, changedError } from "./readers.js";

/** What the first response told of a file. */
export interface Remote {
  url: string;
  /** `null` where the server does not say, or counts encoded bytes. */
  size: number | null;
  /** Whether to send `Range`. It is sent even to a server that ignores it, so that all answers are encoded alike. */
  askForRanges: boolean;
  headers: Headers;
}

/** Milliseconds to wait before each further try. Any progress starts the list again. */
const RETRY_DELAYS = [50, 200, 800];
const PASSING_STATUSES = [408, 429, 500, 502, 503, 504];

/** A failure that another try may mend. */
class Interruption extends Error {}

export function httpError(url: string, reason: string, cause?: unknown): TfDataError {
  return new TfDataError("io", url ? `${url}: ${reason}` : reason, { path: url || undefined, cause });
}

export function statusText({ status, statusText }: Response): string {
  return `the server answered ${status} ${statusText}`.trimEnd();
}

/** Node keeps the reason one level down, and a browser keeps it from the page. */
export function networkReason(thrown: unknown): string {
  const { message, cause } = thrown as Error & { cause?: { message?: string; code?: string } };
  return cause?.message || cause?.code || message;
}

export function discard(response: Response): void {
  response.body?.cancel().catch(ignore);
}

async function send(url: string, range: string | null, signal: AbortSignal): Promise<Response> {
  // A browser's cache would hide a change, and may join ranges of different ages.
  const init: RequestInit = { headers: range ? { range: `bytes=${range}` } : {}, cache: "no-store", signal };
  const response = await fetch(url, init).catch((thrown) => {
    const advice = IN_BROWSER ? ". If the server is up, it may not allow this page's origin (CORS)" : "";
    throw new Interruption(`the request failed (${networkReason(thrown)})${advice}`, { cause: thrown });
  });
  if (!PASSING_STATUSES.includes(response.status)) return response;
  discard(response);
  throw new Interruption(statusText(response));
}

/** Waits before another try, or throws where none is left or none could help. */
async function pauseAfter(thrown: unknown, failures: number, url: string, signal: AbortSignal): Promise<void> {
  signal.throwIfAborted();
  if (!(thrown instanceof Interruption)) throw thrown;
  if (failures >= RETRY_DELAYS.length) throw httpError(url, thrown.message, thrown.cause);
  await untilAborted(new Promise((resolve) => setTimeout(resolve, RETRY_DELAYS[failures])), signal);
}

/** One request, tried again after a passing failure. */
export async function request(url: string, range: string | null, signal: AbortSignal): Promise<Response> {
  for (let failures = 0; ; failures++) {
    try {
      return await send(url, range, signal);
    } catch (thrown) {
      await pauseAfter(thrown, failures, url, signal);
    }
  }
}

/**
 * Asks for the first two bytes. `null` where a browser twice refuses the answer, as it does one that is encoded
 * though a range asks for no encoding. It gives no reason, so only a request with no range can tell.
 */
export async function requestStart(url: string, signal: AbortSignal): Promise<Response | null> {
  if (!IN_BROWSER) return request(url, "0-1", signal);
  const attempt = () => send(url, "0-1", signal).catch(() => null);
  return (await attempt()) ?? attempt();
}

export function isEncoded({ headers }: Response): boolean {
  return (headers.get("content-encoding") ?? "identity") !== "identity";
}

/** The size of the whole file, where the response shows it. */
export function sizeIn(response: Response): number | null {
  const { status, headers, type } = response;
  // Another origin's `Content-Encoding` is hidden, so its `Content-Length` may count other bytes than ours.
  if (isEncoded(response) || (status === 200 && type === "cors")) return null;
  const size = status === 200 ? headers.get("content-length") : headers.get("content-range")?.split("/")[1];
  return /^\d+$/.test(size ?? "") ? Number(size) : null;
}

/** Throws unless the response is of the same file as the first. Returns where in the file its body starts. */
function checkedStart(remote: Remote, response: Response, position: number): number {
  const { url } = remote;
  if (response.status === 416) throw changedError(url, `it now ends before byte ${position}`);
  if (!response.ok) throw httpError(url, statusText(response));
  const size = sizeIn(response);
  if (size !== null && remote.size !== null && size !== remote.size) {
    throw changedError(url, `it had ${remote.size} bytes, and now has ${size}`);
  }
  for (const header of ["ETag", "Last-Modified"]) {
    const [before, now] = [remote, response].map(({ headers }) => headers.get(header)?.replace(/^W\//, ""));
    if (!before || !now) continue;
    if (before !== now) throw changedError(url, `its ${header} was ${before}, and is now ${now}`);
    break;
  }
  if (response.status !== 206) return 0;
  const start = Number(/^bytes[ =](\d+)-/.exec(response.headers.get("content-range") ?? "")?.[1] ?? position);
  if (start > position) throw httpError(url, `the server sent bytes from ${start} when asked for ${position}`);
  return start;
}

/** The bytes from `position` up to `end`, or to the end of the file. `first` is a response that is already here. */
export async function* download(
  remote: Remote,
  position: number,
  end: number | null,
  signal: AbortSignal,
  first?: Response,
): AsyncGenerator<Uint8Array> {
  const { url, size, headers } = remote;
  const stop = end ?? size ?? Infinity;
  const begin = position;
  let failures = 0;
  while (position < stop) {
    let body: ReadableStreamDefaultReader<Uint8Array> | undefined;
    let resumable = true;
    try {
      const range = remote.askForRanges ? `${position}-${end === null ? "" : end - 1}` : null;
      const response = first ?? (await send(url, range, signal));
      first = undefined;
      body = response.body?.getReader();
      let at = checkedStart(remote, response, position);
      // Without ranges or a version, the next answer could be made afresh, and differ.
      resumable = response.status === 206 || headers.has("etag") || headers.has("last-modified");
      const before = position;
      // Reading on to the end of a body that is used up lets its connection serve the next request.
      while (body && at <= stop && (at < stop || response.status === 206)) {
        const { value } = await body.read().catch((thrown) => {
          if (position >= stop) return { value: undefined };
          throw new Interruption(`the connection was lost at byte ${position} (${networkReason(thrown)})`, {
            cause: thrown,
          });
        });
        if (!value) break;
        const wanted = value.subarray(Math.max(0, position - at), stop - at);
        at += value.length;
        if (wanted.length === 0) continue;
        position += wanted.length;
        failures = 0;
        yield wanted;
      }
      if (stop === Infinity) {
        if (at < position) throw changedError(url, `it now ends before byte ${position}`);
        return;
      }
      // A server may send less of a range than it was asked for; the rest is asked for at once.
      if (position < stop && (position === before || response.status !== 206)) {
        throw new Interruption(`the response ended at byte ${position} of ${size}`);
      }
    } catch (thrown) {
      await pauseAfter(thrown, resumable || position === begin ? failures++ : Infinity, url, signal);
    } finally {
      body?.cancel().catch(ignore);
    }
  }
}
