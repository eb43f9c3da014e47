// Decides whether a failed request is tried again, waits until then, and tells the user about the longer waits.
import type { TfDataError, Warning } from "../../../errors.js";
import { redactUrls } from "../../redact.js";
import { askedWait } from "./asked-wait.js";
import type { Address, Client } from "./client.js";
import type { Transfer } from "./connections.js";
import { statusError } from "./errors.js";
import { discardBody } from "./response.js";
import { TIMEOUT_SECONDS, isTimeout } from "./timeout.js";

export const TEMPORARY_STATUSES = [408, 429, 500, 502, 503, 504];
/** With these, a server asks for fewer requests. */
const BUSY_STATUSES = [429, 503];

/** The waits after a fault that the next request will probably not meet. */
const QUICK_MILLISECONDS = [50, 200, 800];
/** The waits for a busy server. With jitter, they add up to about a minute. */
const BACKOFF_SECONDS = [1, 2, 4, 8, 16, 24];
/** A wait grows by up to this part, so that the clients that were refused together do not return together. */
const JITTER = 0.25;
/** A server that keeps asking for long waits is given up after this time. */
const MAX_TOTAL_SECONDS = 600;

/** The longest wait that each listener has been told about and that still lasts, by origin. */
const announcedWaits = /* @__PURE__ */ new WeakMap<Client["onWait"], Map<string, { seconds: number }>>();

/** Counts the failures in a row. Each method resolves when it is time for the next try, or throws if there is none. */
export class Retries {
  readonly #address: Address;
  readonly #transfer: Transfer;
  #quickRetries = 0;
  #backoffs = 0;
  #waitedSeconds = 0;
  #hasTimedOut = false;

  constructor(address: Address, transfer: Transfer) {
    this.#address = address;
    this.#transfer = transfer;
  }

  /** Follows a lost connection or a timeout. */
  async afterError(error: TfDataError, maxRetries = QUICK_MILLISECONDS.length): Promise<void> {
    if (this.#quickRetries >= maxRetries) throw error;
    if (!isTimeout(error)) return this.#retryQuickly();
    if (this.#hasTimedOut) throw error;
    this.#hasTimedOut = true;
    const event = `sent nothing for ${TIMEOUT_SECONDS} seconds. Trying once more`;
    await this.#announcing(this.#warning(event, { reason: "connection-lost" }), 0, () => this.#retryQuickly());
  }

  /** Follows a response with a temporary status, and consumes its body. */
  async afterResponse(response: Response): Promise<void> {
    const { status, headers } = response;
    const asked = askedWait(headers);
    const giveUp = (remark?: string) =>
      statusError(this.#address.url, response, { remark, reason: "server-busy", advice: "Try again later" });
    if (asked && asked.seconds > asked.maxSeconds) {
      throw await giveUp(
        `, and asked for a wait of ${Math.ceil(asked.seconds)} seconds. The longest wait is ${asked.maxSeconds} seconds`,
      );
    }
    const isBusy = asked ? asked.seconds > 0 : BUSY_STATUSES.includes(status);
    if (!isBusy) {
      if (this.#quickRetries === QUICK_MILLISECONDS.length) throw await giveUp();
      discardBody(response);
      return this.#retryQuickly();
    }
    if (this.#backoffs === BACKOFF_SECONDS.length || this.#waitedSeconds >= MAX_TOTAL_SECONDS) {
      throw await giveUp(`, even after ${Math.round(this.#waitedSeconds)} seconds of waiting`);
    }
    discardBody(response);
    const backoff = BACKOFF_SECONDS[this.#backoffs++];
    const seconds = Math.max(backoff, asked?.seconds ?? 0) + backoff * JITTER * Math.random();
    this.#waitedSeconds += seconds;
    const rounded = Math.round(seconds);
    const event = `answered ${status}. Waiting ${rounded} second${rounded === 1 ? "" : "s"} before trying again`;
    const warning = this.#warning(event, { reason: "server-busy", status });
    await this.#announcing(warning, seconds, () => this.#transfer.pause(seconds * 1000));
  }

  #retryQuickly(): Promise<void> {
    return this.#transfer.pause(QUICK_MILLISECONDS[this.#quickRetries++]);
  }

  #warning(event: string, details: Omit<Warning, "message">): Warning {
    const path = redactUrls(this.#address.url);
    return { ...details, path, message: `${path}: the server ${event}` };
  }

  /** Requests that run side by side are refused together, so a wait is not announced during one of a like length. */
  async #announcing(warning: Warning, seconds: number, wait: () => Promise<void>): Promise<void> {
    const { url, client } = this.#address;
    const { onWait } = client;
    const origin = client.originOf(url);
    const waits = announcedWaits.get(onWait) ?? new Map<string, { seconds: number }>();
    announcedWaits.set(onWait, waits);
    const [current, own] = [waits.get(origin), { seconds }];
    if (current && seconds <= current.seconds * (1 + JITTER)) return wait();
    onWait(warning);
    waits.set(origin, own);
    try {
      await wait();
    } finally {
      if (waits.get(origin) === own) waits.delete(origin);
    }
  }
}
