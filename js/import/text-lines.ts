// Splits files of UTF-8 text into lines.
import type { PassOptions } from "../dataset/types.js";
import type { Details, ErrorCode, TfDataError } from "../errors.js";
import { fileError } from "../io/sources/errors.js";
import { SequentialReader } from "../io/sources/reader.js";
import type { SourceFile } from "../io/sources/types.js";

export interface Line {
  text: string;
  path: string;
  /** Counts from 1. */
  number: number;
}

const READ_BYTES = 1 << 18;
const MAX_LINE_BYTES = 1 << 28;
const LINE_FEED = 0x0a;

export function lineError(
  { path, number, column }: Omit<Line, "text"> & { column?: number },
  code: ErrorCode,
  problem: string,
  details?: Details,
): TfDataError {
  return fileError(code, path, `line ${number}${column ? `, column ${column}` : ""}: ${problem}`, details);
}

/** Skips blank lines and byte-order marks. A line may end in LF, CRLF or CR. */
export async function* textLines(files: SourceFile[], { signal, onProgress }: PassOptions): AsyncGenerator<Line> {
  const sizes = files.map((file) => file.size);
  const totalBytes = sizes.reduce<number | null>((sum, size) => (sum === null || size === null ? null : sum + size), 0);
  let bytes = 0;
  let elements = 0;
  for (const file of files) {
    const splitter = new LineSplitter(file.path);
    const reader = new SequentialReader(file, { signal });
    try {
      for (let ended = false; !ended;) {
        const chunk = await reader.read(READ_BYTES);
        ended = chunk.length === 0;
        for (const line of splitter.push(ended ? Uint8Array.of(LINE_FEED) : chunk)) {
          elements++;
          yield line;
        }
        bytes += chunk.length;
        onProgress?.({ bytes, totalBytes, elements });
      }
    } finally {
      await reader.close();
    }
  }
}

class LineSplitter {
  readonly #decoder = new TextDecoder("utf-8", { fatal: true });
  readonly #path: string;
  #number = 1;
  #text = "";
  #bytes = 0;

  constructor(path: string) {
    this.#path = path;
  }

  *push(chunk: Uint8Array): Generator<Line> {
    let start = 0;
    for (let end; (end = chunk.indexOf(LINE_FEED, start)) >= 0; start = end + 1) {
      this.#append(chunk.subarray(start, end), false);
      const texts = this.#text.replace(/\r$/, "").split("\r");
      this.#text = "";
      this.#bytes = 0;
      for (const text of texts) {
        if (text.trim()) yield { text, path: this.#path, number: this.#number };
        this.#number++;
      }
    }
    if (start < chunk.length) this.#append(chunk.subarray(start), true);
  }

  #append(bytes: Uint8Array, stream: boolean): void {
    const place = { path: this.#path, number: this.#number };
    if ((this.#bytes += bytes.length) > MAX_LINE_BYTES) {
      throw lineError(place, "limit", `is longer than ${MAX_LINE_BYTES >> 20} MiB`);
    }
    try {
      this.#text += this.#decoder.decode(bytes, { stream });
    } catch {
      throw lineError(
        place,
        "malformed",
        "is not UTF-8 text. Decompress the file if it is compressed, or save it as UTF-8",
      );
    }
  }
}
