// Assembles the large columns of a batch, which come from WebAssembly in parts. Each part is still in the processor's cache when it is copied, and
// WebAssembly's memory need not grow to hold the whole.
import type { TypedArrayConstructor } from "../values/dtypes.js";
import type { TypedArray } from "../values/types.js";
import type { Chunk } from "./chunk.js";

let allocate = (length: number): Uint8Array<ArrayBuffer> => new Uint8Array(length);

/** Sets an allocator that need not zero its buffers. Every byte is written before a user sees it. */
export function provideAllocator(unzeroed: typeof allocate): void {
  allocate = unzeroed;
}

export class LargeColumns {
  /** By their place among the chunk's columns. */
  readonly #started = new Map<number, { bytes: Uint8Array<ArrayBuffer>; filled: number }>();

  /** `batchBytes` is the length of the column in a full batch. */
  add(column: number, part: Uint8Array, batchBytes: number): void {
    const started = this.#started.get(column) ?? { bytes: allocate(batchBytes), filled: 0 };
    this.#started.set(column, started);
    started.bytes.set(part, started.filled);
    started.filled += part.length;
  }

  /** Puts the parts in front of what is left of their columns in `chunk`. */
  complete(chunk: Chunk): void {
    for (const [index, { bytes, filled }] of this.#started) {
      const column = chunk.form === "components" ? chunk.columns[index] : undefined;
      if (column?.form !== "stacked") continue;
      const rest = column.items as TypedArray;
      bytes.set(new Uint8Array(rest.buffer, rest.byteOffset, rest.byteLength), filled);
      const length = filled + rest.byteLength;
      const { buffer } = length === bytes.length ? bytes : new Uint8Array(bytes.subarray(0, length));
      column.items = new (rest.constructor as TypedArrayConstructor)(buffer, 0, length / rest.BYTES_PER_ELEMENT);
    }
    this.#started.clear();
  }
}
