// Gathers text as chunks of bytes. Digits go straight in, since making a string of each number takes most of the time.

const CHUNK_BYTES = 1 << 16;
/** Up to this length, copying by hand is faster than a call. */
const SHORT = 64;
const ZERO = 0x30;
const [MINUS, POINT, QUOTE, BACKSLASH] = [0x2d, 0x2e, 0x22, 0x5c];

export class Utf8Output {
  /** The chunks that are full. */
  readonly ready: Uint8Array[] = [];
  readonly #encoder = new TextEncoder();
  readonly #buffer = new Uint8Array(CHUNK_BYTES);
  #length = 0;

  byte(code: number): void {
    this.#reserve(1);
    this.#buffer[this.#length++] = code;
  }

  text(text: string): void {
    let read = 0;
    if (text.length <= SHORT) {
      this.#reserve(SHORT);
      const [buffer, start] = [this.#buffer, this.#length];
      for (let code; read < text.length && (code = text.charCodeAt(read)) < 0x80; read++) buffer[start + read] = code;
      this.#length += read;
    }
    while (read < text.length) {
      this.#reserve(SHORT);
      const done = this.#encoder.encodeInto(text.slice(read), this.#buffer.subarray(this.#length));
      read += done.read;
      this.#length += done.written;
    }
  }

  /** Writes the bytes, unless JSON would have to escape or decode one. `quote` goes on both sides. */
  plainAscii(bytes: Uint8Array, quote: string): boolean {
    const { length } = bytes;
    if (length > CHUNK_BYTES / 2) return false;
    this.#reserve(length + 2 * SHORT);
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
    this.#reserve(SHORT);
    const buffer = this.#buffer;
    if (digits < 0) buffer[this.#length++] = MINUS;
    let rest = Math.abs(digits) >>> 0;
    let count = 1;
    for (let bound = 10; bound <= rest; bound *= 10) count++;
    const start = this.#length;
    let at = (this.#length += decimals > 0 ? Math.max(count, decimals + 1) + 1 : count);
    const point = decimals > 0 ? at - decimals - 1 : -1;
    while (--at >= start) {
      if (at === point) buffer[at] = POINT;
      else {
        const higher = (rest / 10) >>> 0;
        buffer[at] = ZERO + rest - 10 * higher;
        rest = higher;
      }
    }
  }

  /** Gives all that is left. */
  end(): Uint8Array[] {
    if (this.#length > 0) this.#reserve(CHUNK_BYTES);
    return this.ready.splice(0);
  }

  #reserve(bytes: number): void {
    if (this.#length + bytes <= CHUNK_BYTES) return;
    this.ready.push(this.#buffer.slice(0, this.#length));
    this.#length = 0;
  }
}
