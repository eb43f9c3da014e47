// Holds the records of a large shuffle on disk, and returns them in parts that each cover a range of keys.
//
// Each `append` writes one run, in which the elements are grouped into buckets by the first bits of their keys. A part
// is then some consecutive buckets, and takes one read from each run.
import { concatenate } from "../arrays.js";
import { type RecordChunk, gatherRecords } from "../chunk/record-chunk.js";

/** Each element has a key from 0 up to 1. */
export interface KeyedChunk extends RecordChunk {
  keys: Float64Array;
}

/** A file that disappears when it is closed, or when the process ends. */
export interface TemporaryFile {
  append(bytes: Uint8Array): Promise<void>;
  read(offset: number, length: number): Promise<Uint8Array<ArrayBuffer>>;
  close(): Promise<void>;
}

const BUCKETS = 4096;
const WRITE_BYTES = 1 << 20;
/** A block starts with the lengths of its four arrays. */
const HEADER_BYTES = 16;
/** The memory that sorting takes for each element. */
const SORTING_BYTES = 40;

let createFile: (() => Promise<TemporaryFile>) | undefined;

/** Node's entry points call this. A browser has no temporary files. */
export function provideTemporaryFiles(create: () => Promise<TemporaryFile>): void {
  createFile = create;
}

export const canSpill = (): boolean => createFile !== undefined;

const arraysOf = ({ keys, places, bounds, bytes }: KeyedChunk) => [keys, places, bounds, bytes];

export function memoryOf(chunk: KeyedChunk): number {
  return arraysOf(chunk).reduce((sum, { byteLength }) => sum + byteLength, chunk.size * SORTING_BYTES);
}

export class SpillFile {
  readonly #file: TemporaryFile;
  /** For each run, the offset of each bucket and then that of its end. */
  readonly #runs: Float64Array[] = [];
  readonly #bucketMemory = new Float64Array(BUCKETS);

  private constructor(file: TemporaryFile) {
    this.#file = file;
  }

  static async create(): Promise<SpillFile> {
    return new SpillFile(await createFile!());
  }

  async append(chunks: KeyedChunk[]): Promise<void> {
    const buckets = Array.from({ length: BUCKETS }, () => ({ sources: [] as KeyedChunk[], rows: [] as number[] }));
    for (const chunk of chunks) {
      chunk.keys.forEach((key, row) => {
        const { sources, rows } = buckets[Math.floor(key * BUCKETS)];
        sources.push(chunk);
        rows.push(row);
      });
    }
    const offsets = new Float64Array(BUCKETS + 1).fill(this.#runs.at(-1)?.[BUCKETS] ?? 0);
    let [pending, written] = [[] as Uint8Array[], offsets[0]];
    for (const [bucket, { sources, rows }] of buckets.entries()) {
      offsets[bucket + 1] = offsets[bucket];
      if (rows.length > 0) {
        const keys = Float64Array.from(rows, (row, index) => sources[index].keys[row]);
        const chunk = { ...gatherRecords(rows, (index) => sources[index]), keys };
        this.#bucketMemory[bucket] += memoryOf(chunk);
        for (const bytes of encodeBlock(chunk)) offsets[bucket + 1] += pending[pending.push(bytes) - 1].length;
      }
      if (pending.length > 0 && (offsets[bucket + 1] - written >= WRITE_BYTES || bucket === BUCKETS - 1)) {
        await this.#file.append(concatenate(pending));
        [pending, written] = [[], offsets[bucket + 1]];
      }
    }
    this.#runs.push(offsets);
  }

  /** Yields the parts in the order of their keys. Each takes about `maxBytes` of memory, or is one bucket. */
  async *parts(maxBytes: number): AsyncGenerator<KeyedChunk[]> {
    for (let start = 0, end = 0; start < BUCKETS; start = end) {
      for (let bytes = 0; end < BUCKETS && bytes < maxBytes; end++) bytes += this.#bucketMemory[end];
      const chunks: KeyedChunk[] = [];
      for (const run of this.#runs)
        chunks.push(...decodeBlocks(await this.#file.read(run[start], run[end] - run[start])));
      yield chunks;
    }
  }

  close(): Promise<void> {
    return this.#file.close();
  }
}

/** A block's length is a multiple of 8, so that the next one's arrays are aligned. */
function encodeBlock(chunk: KeyedChunk): Uint8Array[] {
  const arrays = arraysOf(chunk);
  const padding = new Uint8Array(-(chunk.bounds.byteLength + chunk.bytes.length) & 7);
  const parts = [Uint32Array.from(arrays, ({ length }) => length), ...arrays, padding];
  return parts.map(({ buffer, byteOffset, byteLength }) => new Uint8Array(buffer, byteOffset, byteLength));
}

function* decodeBlocks({ buffer, length }: Uint8Array<ArrayBuffer>): Generator<KeyedChunk> {
  for (let offset = 0; offset < length; offset += -offset & 7) {
    const lengths = new Uint32Array(buffer, offset, HEADER_BYTES / 4);
    offset += HEADER_BYTES;
    const [keys, places, bounds, bytes] = [Float64Array, Float64Array, Uint32Array, Uint8Array].map((type, index) => {
      const array = new type(buffer, offset, lengths[index]);
      offset += array.byteLength;
      return array;
    });
    yield { size: keys.length, keys, places, bounds, bytes } as KeyedChunk;
  }
}
