// Reads one ArrayRecord file. The Rust crate in array-record/ decodes the parts that this fetches.
import type { Container, ReadBytes, RecordGroup } from "../dataset/formats.js";
import type { ErrorCode } from "../errors.js";
import { embeddedModule } from "../generated/array-record-bytes.js";
import * as wasm from "../generated/array-record.js";
import { Instance } from "../wasm/instance.js";

const BLOCK_BYTES = 1 << 16;
const MAX_INDEX_BYTES = 256 << 20;
const NO_BYTES = new Uint8Array(0);

const instance = new Instance({ initSync: wasm.initSync, reset: wasm.__wbg_reset_state }, embeddedModule);

export class ArrayRecordFile implements Container {
  compression: Container["compression"];
  readonly #size: number | null;
  readonly #limit: number;
  #footerOffset = Infinity;
  /** The offset and the first record of each chunk in turn. It is empty if the file has no readable index. */
  #index: Float64Array | undefined;
  /** Bytes that were read but not decoded. Reading them again would restart a download, and a stream cannot. */
  #unused: { offset: number; bytes: Uint8Array } = { offset: 0, bytes: NO_BYTES };

  constructor(size: number | null, limit: number) {
    this.#size = size;
    this.#limit = limit;
  }

  async read(record: number, offset: number, length: number, readBytes: ReadBytes): Promise<RecordGroup> {
    if (offset === 0 && record > 0) {
      const index = await this.#loadIndex(readBytes);
      const chunk = lastAtMost(index, 1, record);
      [offset, record] = chunk < 0 ? [0, 0] : index.subarray(chunk);
    }
    let bytes = offset > 0 && this.#unused.offset === offset ? this.#unused.bytes : NO_BYTES;
    for (let wanted = length; ;) {
      if (bytes.length < wanted)
        bytes = concatenate(bytes, await readBytes(offset + bytes.length, wanted - bytes.length));
      const { neededEnd, isLossKnown, ...group } = this.#scan(bytes, offset, bytes.length < wanted, record);
      if (neededEnd !== undefined) {
        // A size that reaches past the end of the file is found to be so without reading up to there.
        wanted = neededEnd > (this.#size ?? Infinity) ? Infinity : neededEnd - offset;
        if (wanted === Infinity) return this.#scan(bytes, offset, true, record);
        continue;
      }
      if (group.problem && !isLossKnown && group.nextOffset)
        Object.assign(group, await this.#nextChunk(offset, readBytes));
      const next = group.nextOffset ?? Infinity;
      this.#unused = { offset: next, bytes: next - offset < bytes.length ? bytes.subarray(next - offset) : NO_BYTES };
      return group;
    }
  }

  #scan(bytes: Uint8Array, offset: number, reachesEnd: boolean, firstRecord: number) {
    return instance.call(() => {
      const scan = new wasm.Scan(bytes, offset, reachesEnd, firstRecord, offset > this.#footerOffset, this.#limit);
      const { code, cause, lost, nextOffset, neededEnd, footerOffset = Infinity, compression } = scan;
      const [ends, records] = [scan.takeEnds(), scan.takeBytes()];
      scan.free();
      this.#footerOffset = Math.min(this.#footerOffset, footerOffset);
      this.compression ??= compression as Container["compression"];
      const problem = code ? ([code as ErrorCode, cause ?? "", offset] satisfies RecordGroup["problem"]) : undefined;
      return {
        firstRecord,
        ends,
        bytes: records,
        problem,
        lost: lost ?? 0,
        nextOffset,
        neededEnd,
        isLossKnown: lost !== undefined,
      };
    });
  }

  /** After a damaged header, the index gives the next chunk. Without one, the search goes on at the next block. */
  async #nextChunk(offset: number, readBytes: ReadBytes): Promise<Partial<RecordGroup>> {
    const index = await this.#loadIndex(readBytes);
    const next = lastAtMost(index, 0, offset) + 2;
    return next < index.length ? { nextOffset: index[next], lost: index[next + 1] - (index[next - 1] ?? 0) } : {};
  }

  async #loadIndex(readBytes: ReadBytes): Promise<Float64Array> {
    const lastBlock = (this.#size ?? 0) - BLOCK_BYTES;
    if (!this.#index && lastBlock > 0 && lastBlock % BLOCK_BYTES === 0) {
      const postscript = await readBytes(lastBlock, 1024);
      const start = instance.call(() => wasm.readPostscript(postscript, lastBlock)) ?? lastBlock;
      if (start < lastBlock && lastBlock - start <= MAX_INDEX_BYTES) {
        const footer = await readBytes(start, lastBlock - start);
        this.#index = instance.call(() => wasm.readFooter(footer, start));
      }
    }
    return (this.#index ??= new Float64Array(0));
  }
}

/** Finds the last pair whose number in `column` is at most `value`. Returns its position in `pairs`, or -2. */
function lastAtMost(pairs: Float64Array, column: 0 | 1, value: number): number {
  let [low, high] = [0, pairs.length / 2];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (pairs[2 * middle + column] <= value) low = middle + 1;
    else high = middle;
  }
  return 2 * (low - 1);
}

function concatenate(first: Uint8Array, second: Uint8Array): Uint8Array {
  if (first.length === 0) return second;
  const both = new Uint8Array(first.length + second.length);
  both.set(first);
  both.set(second, first.length);
  return both;
}
