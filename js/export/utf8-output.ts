// Collects text as chunks of UTF-8. It writes digits directly, because creating a string for each number is slow.
import type { AnyIterable } from "../look-ahead.js";

const CHUNK_BYTES = 1 << 16;
/** Up to this length, a loop copies a string faster than `TextEncoder` does. */
const SHORT_LENGTH = 64;
const ZERO = 0x30;
const [MINUS, POINT, QUOTE, BACKSLASH] = [0x2d, 0x2e, 0x22, 0x5c];

export class Utf8Output {
  readonly #fullChunks: Uint8Array[] = [];
  readonly #encoder = new TextEncoder();
  readonly #buffer = new Uint8Array(CHUNK_BYTES);
  #length = 0;

  /**
   * Calls `write` for each item and then `finish`, and yields what they have written in chunks. After an error, it
   * yields the output so far and then throws.
   */
  async *writeAll<T>(
    items: AnyIterable<T>,
    write: (item: T) => void,
    finish?: () => void,
  ): AsyncGenerator<Uint8Array, void> {
    try {
      for await (const item of items) {
        write(item);
        if (this.#fullChunks.length > 0) yield* this.#fullChunks.splice(0);
      }
      finish?.();
    } catch (thrown) {
      yield* this.flush();
      throw thrown;
    }
    yield* this.flush();
  }

  byte(code: number): void {
    this.#reserve(1);
    this.#buffer[this.#length++] = code;
  }

  text(text: string): void {
    let read = 0;
    if (text.length <= SHORT_LENGTH) {
      this.#reserve(SHORT_LENGTH);
      const [buffer, start] = [this.#buffer, this.#length];
      for (let code; read < text.length && (code = text.charCodeAt(read)) < 0x80; read++) buffer[start + read] = code;
      this.#length += read;
    }
    while (read < text.length) {
      this.#reserve(SHORT_LENGTH);
      const done = this.#encoder.encodeInto(text.slice(read), this.#buffer.subarray(this.#length));
      read += done.read;
      this.#length += done.written;
    }
  }

  /** Writes bytes between two `quote`s. It writes nothing and returns false if JSON would have to escape a byte. */
  quotedAscii(bytes: Uint8Array, quote: string): boolean {
    const { length } = bytes;
    if (length > CHUNK_BYTES / 2) return false;
    this.#reserve(length + 2 * SHORT_LENGTH);
    const [buffer, start] = [this.#buffer, this.#length + quote.length];
    for (let index = 0; index < length; index++) {
      const code = bytes[index];
      if (code < 0x20 || code > 0x7e || code === QUOTE || code === BACKSLASH) return false;
      buffer[start + index] = code;
    }
    this.text(quote);
    this.#length += length;
    this.text(quote);
    return true;
  }

  /** Writes a 32-bit integer, with a point before its last `decimals` digits. */
  decimal(digits: number, decimals = 0): void {
    this.#reserve(SHORT_LENGTH);
    const buffer = this.#buffer;
    if (digits < 0) buffer[this.#length++] = MINUS;
    let rest = Math.abs(digits) >>> 0;
    let count = 1;
    for (let bound = 10; bound <= rest; bound *= 10) count++;
    const start = this.#length;
    let position = (this.#length += decimals > 0 ? Math.max(count, decimals + 1) + 1 : count);
    const point = decimals > 0 ? position - decimals - 1 : -1;
    while (--position >= start) {
      if (position === point) buffer[position] = POINT;
      else {
        const higher = (rest / 10) >>> 0;
        buffer[position] = ZERO + rest - 10 * higher;
        rest = higher;
      }
    }
  }

  /** Removes and returns all that has been written. */
  flush(): Uint8Array[] {
    if (this.#length > 0) this.#reserve(CHUNK_BYTES);
    return this.#fullChunks.splice(0);
  }

  #reserve(bytes: number): void {
    if (this.#length + bytes <= CHUNK_BYTES) return;
    this.#fullChunks.push(this.#buffer.slice(0, this.#length));
    this.#length = 0;
  }
}
