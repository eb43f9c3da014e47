// A uniform shuffle: each element gets a random key, and the elements are sorted by their keys. What does not fit in
// memory is sorted through a temporary file, which gives the same order.
import { type RecordChunk, byteLengthOf, gatherRecords, withoutBytes } from "../chunk/record-chunk.js";
import { TfDataError } from "../errors.js";
import { shouldYield, yieldToEventLoop } from "../event-loop.js";
import { type Seed, randomSequence } from "./random.js";
import { type KeyedChunk, SpillFile, canSpill, memoryOf } from "./spill-file.js";
import type { Parent, RecordSource } from "./types.js";

/** The records that are held in memory at a time, if there is a temporary file and if there is none. */
const BUFFER_BYTES = 48 << 20;
const MAX_BYTES_IN_MEMORY = 1 << 30;

const CHUNK_ELEMENTS = 1024;
const CHUNK_BYTES = 256 << 10;

export function shuffle(parent: Parent, seed: Seed): RecordSource {
  const keyAt = randomSequence(seed, "shuffle");
  return async function* (pass) {
    if (pass.needs === "count") return yield* parent.records(pass);
    let [buffered, bytes, position] = [[] as KeyedChunk[], 0, 0];
    let file: SpillFile | undefined;
    try {
      for await (const chunk of parent.records(pass)) {
        const keys = new Float64Array(chunk.size).map(() => keyAt(position++));
        buffered.push({ ...(pass.needs ? withoutBytes(chunk) : chunk), keys });
        bytes += memoryOf(buffered[buffered.length - 1]);
        if (bytes <= (canSpill() ? BUFFER_BYTES : MAX_BYTES_IN_MEMORY)) continue;
        if (!canSpill()) {
          const advice = "Shuffle a slice of it, or use Node or the tfdata command";
          throw new TfDataError("limit", "a browser can shuffle at most 1 GiB of uncompressed records", { advice });
        }
        await (file ??= await SpillFile.create()).append(buffered);
        [buffered, bytes] = [[], 0];
      }
      await file?.append(buffered.splice(0));
      for await (const part of file?.parts(BUFFER_BYTES) ?? [buffered]) {
        for (const chunk of sortByKey(part)) {
          if (shouldYield()) await yieldToEventLoop();
          pass.signal?.throwIfAborted();
          yield chunk;
        }
      }
    } finally {
      await file?.close();
    }
  };
}

/** Elements with equal keys keep their order. */
function* sortByKey(chunks: KeyedChunk[]): Generator<RecordChunk> {
  const size = chunks.reduce((sum, chunk) => sum + chunk.size, 0);
  const [keys, sources, rows] = [new Float64Array(size), new Uint32Array(size), new Uint32Array(size)];
  let filled = 0;
  chunks.forEach((chunk, source) => {
    keys.set(chunk.keys, filled);
    for (let row = 0; row < chunk.size; row++, filled++) [sources[filled], rows[filled]] = [source, row];
  });
  const order = rows.map((_, index) => index).sort((a, b) => keys[a] - keys[b]);
  for (let start = 0, end = 0; start < size; start = end) {
    for (let bytes = 0; end < size && end - start < CHUNK_ELEMENTS && bytes < CHUNK_BYTES; end++) {
      bytes += byteLengthOf(chunks[sources[order[end]]], rows[order[end]]);
    }
    const picked = order.subarray(start, end);
    yield gatherRecords(
      picked.map((index) => rows[index]),
      (at) => chunks[sources[picked[at]]],
    );
  }
}
