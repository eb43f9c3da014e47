import { invalidArgument } from "../errors.js";
import { ignore } from "../promises.js";
import type { ExportFormat, Exportable } from "./types.js";

/** The elements are read only as fast as the stream is. */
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
