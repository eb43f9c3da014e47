import type { FilePart } from "../dataset/run-job.js";
import { invalidArgument } from "../errors.js";
import { ignore } from "../promises.js";
import type { Exportable } from "./types.js";

/** `start` converts the dataset to one file, whose parts are taken only as fast as the stream is read. */
export function exportAs(
  dataset: Exportable,
  start: (cancelled: AbortSignal) => AsyncGenerator<FilePart, unknown>,
): ReadableStream<Uint8Array<ArrayBuffer>> {
  if (typeof dataset !== "object" || !dataset || !(Symbol.asyncIterator in dataset || Symbol.iterator in dataset)) {
    throw invalidArgument("must be a dataset or an iterable of elements. Was open() awaited?", "dataset");
  }
  const cancelled = new AbortController();
  const parts = start(cancelled.signal);
  let isPulling = false;
  return new ReadableStream(
    {
      async pull(controller) {
        isPulling = true;
        let next = await parts.next();
        while (!next.done && next.value.bytes.length === 0) next = await parts.next();
        isPulling = false;
        if (next.done) controller.close();
        else controller.enqueue(next.value.bytes);
      },
      async cancel(reason) {
        cancelled.abort(reason);
        const closed = parts.return(undefined).catch(ignore);
        // A source that is waiting for its next element cannot be closed until that arrives.
        if (!isPulling) await closed;
      },
    },
    // An error discards the stream's queue, so no chunk may wait in it.
    { highWaterMark: 0 },
  );
}
