// Converts a dataset to a stream of bytes in another format. Every format of `exportDataset` is registered here.
import { invalidArgument } from "../errors.js";
import { ignore } from "../promises.js";
import { csv } from "./formats/csv.js";
import { jsonLines } from "./formats/json-lines.js";
import type { ExportFormat, Exportable } from "./types.js";

const FORMATS = {
  jsonl: jsonLines,
  csv,
} satisfies Record<string, ExportFormat>;

export interface ExportOptions {
  /** The default is `jsonl`. */
  format?: keyof typeof FORMATS;
  plain?: boolean;
}

/**
 * Converts a dataset to JSON lines or CSV. The elements are read only as fast as the stream is read. If reading them
 * fails, the stream delivers all the earlier elements before the error.
 */
export function exportDataset(dataset: Exportable, options?: ExportOptions): ReadableStream<Uint8Array> {
  const name = options?.format ?? "jsonl";
  if (Object.hasOwn(FORMATS, name)) return exportAs(FORMATS[name], dataset);
  throw invalidArgument(`must be "${Object.keys(FORMATS).join('" or "')}"`, "format");
}

export function exportAs(format: ExportFormat, dataset: Exportable): ReadableStream<Uint8Array> {
  if (typeof dataset !== "object" || !dataset || !(Symbol.asyncIterator in dataset || Symbol.iterator in dataset)) {
    throw invalidArgument("must be a dataset or an iterable of elements. Was open() awaited?", "dataset");
  }
  const chunks = format(dataset);
  return new ReadableStream(
    {
      async pull(controller) {
        const { done, value } = await chunks.next();
        if (done) controller.close();
        else controller.enqueue(value);
      },
      // This is not awaited, because a stalled source would never answer.
      cancel: () => void chunks.return().catch(ignore),
    },
    // An error discards the stream's queue, so no chunk may wait in it.
    { highWaterMark: 0 },
  );
}
