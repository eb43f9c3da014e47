// Splits files of UTF-8 text into lines.
import type { PassOptions } from "../dataset/types.js";
import { type Details, type ErrorCode, TfDataError, definedDetails, invalidArgument } from "../errors.js";
import { fileError } from "../io/sources/errors.js";
import { SequentialReader } from "../io/sources/reader.js";
import { inNaturalOrder, resolveSource } from "../io/sources/resolve.js";
import type { RemoteOptions, Source, SourceFile } from "../io/sources/types.js";
import { ignore } from "../promises.js";
import { type FloatRule, ROUNDED, floatRuleOf } from "../values/float-options.js";

export interface Line {
  text: string;
  path: string;
  /** Counts from 1. */
  number: number;
  /** The characters that ended it. */
  ending: string;
}

const READ_BYTES = 1 << 18;
const MAX_LINE_BYTES = 1 << 28;
const LINE_FEED = 0x0a;

export function lineError(
  { path, number, column }: Pick<Line, "path" | "number"> & { column?: number },
  code: ErrorCode,
  problem: string,
  details?: Details,
): TfDataError {
  return fileError(code, path, `line ${number}${column ? `, column ${column}` : ""}: ${problem}`, details);
}

/** Adds the line to an error that `action` throws. */
export function withLineNumber<T>(line: Pick<Line, "path" | "number">, action: () => T): T {
  try {
    return action();
  } catch (thrown) {
    if (!(thrown instanceof TfDataError)) throw thrown;
    const code = thrown.code === "invalid-argument" ? "malformed" : thrown.code;
    const { column } = thrown as { column?: number };
    throw lineError({ ...line, column }, code, thrown.message, definedDetails(thrown));
  }
}

/** Finds the files at once, and reads them each time that the result is iterated. That is also when it may fail. */
export function rowsOfFiles<Row>(
  source: Source,
  options: RemoteOptions & { roundFloats?: boolean },
  read: (files: SourceFile[], floats: FloatRule) => AsyncIterable<Row>,
): AsyncIterable<Row> {
  const files = resolveSource(source, options).then((resolved) => {
    if (resolved.kind === "file") return [resolved];
    if (resolved.kind === "shards") return resolved.pattern ? inNaturalOrder(resolved.files) : resolved.files;
    throw invalidArgument(`${resolved.path || "this"} is a folder. Pass the files in it`, "source");
  });
  files.catch(ignore);
  const rows = (floats: FloatRule) => ({
    async *[Symbol.asyncIterator]() {
      yield* read(await files, floats);
    },
  });
  return Object.assign(rows(floatRuleOf(options)), { [ROUNDED]: () => rows("round") });
}

/** Skips byte-order marks. A line may end in LF, CRLF or CR. */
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
          if (line.text.trim()) elements++;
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
      const lastEnding = this.#text.endsWith("\r") ? "\r\n" : "\n";
      this.#text = "";
      this.#bytes = 0;
      for (const [index, text] of texts.entries()) {
        yield { text, path: this.#path, number: this.#number++, ending: index < texts.length - 1 ? "\r" : lastEnding };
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
