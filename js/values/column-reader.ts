// Copies a batch out of WebAssembly's memory. src/wasm/batch_buffer.rs describes the format.
import { dropBuffer } from "../generated/core.js";
import { ColumnForm } from "../generated/tables.js";
import { callWasm, wasmBytes } from "../wasm/runtime.js";
import type { Column, EngineBatch, Role } from "./columns.js";
import { ARRAY_TYPES, DTYPES, type TypedArrayConstructor } from "./dtypes.js";
import type { TypedArray } from "./types.js";

const textDecoder = new TextDecoder("utf-8", { ignoreBOM: true });
const NO_BYTES = new Uint8Array(0);

/** Runs `write` in WebAssembly, and reads the batch whose address it returns. */
export function readBatch(write: () => number): EngineBatch {
  const address = callWasm(write);
  try {
    return callWasm(() => new ColumnReader(address).batch());
  } finally {
    callWasm(dropBuffer);
  }
}

/** Small arrays share one buffer. */
class ColumnReader {
  readonly #memory = wasmBytes();
  readonly #words = new Uint32Array(this.#memory.buffer);
  readonly #pool: ArrayBuffer;
  #at: number;

  constructor(address: number) {
    this.#at = address >>> 2;
    this.#pool = this.#copy(this.#word(), this.#word());
  }

  batch(): EngineBatch {
    const size = this.#word();
    const columns = this.#list(() => this.#column());
    return { size, ...Object.fromEntries(columns.map((column) => [column.name, column])) };
  }

  #column(): Column {
    const [name, role, isDynamic, size] = [this.#text(), this.#text() as Role, this.#word() === 1, this.#word()];
    const validity = (this.#optionalArray(Uint8Array) as Uint8Array | null) ?? NO_BYTES;
    const form: ColumnForm = this.#word();
    switch (form) {
      case ColumnForm.Null:
        return { name, role, isDynamic, size, validity, form: "null" };
      case ColumnForm.List: {
        const splits = this.#array(Int32Array) as Int32Array;
        return { name, role, isDynamic, size, validity, form: "list", splits, items: this.#column() };
      }
      case ColumnForm.Struct:
        return { name, role, isDynamic, size, validity, form: "struct", fields: this.#list(() => this.#column()) };
      case ColumnForm.Tensors: {
        const dtype = DTYPES[this.#word() - 1];
        const shape = this.#list(() => this.#word() + this.#word() * 2 ** 32);
        const rank = this.#word();
        const splits = this.#optionalArray(Int32Array) as Int32Array | null;
        const shapes = this.#optionalArray(BigInt64Array) as BigInt64Array | null;
        const values = this.#array(ARRAY_TYPES[dtype] ?? Uint8Array);
        const offsets = this.#optionalArray(Uint32Array) as Uint32Array | null;
        const items = offsets ? { bytes: values as Uint8Array, ends: offsets.subarray(1) } : values;
        return { name, role, isDynamic, size, validity, form: "tensors", dtype, shape, rank, splits, shapes, items };
      }
    }
  }

  #word(): number {
    return this.#words[this.#at++];
  }

  #text(): string {
    const [address, length] = [this.#word(), this.#word()];
    return length === 0 ? "" : textDecoder.decode(this.#memory.subarray(address, address + length));
  }

  /** Reads a count, and then calls `read` that many times. */
  #list<T>(read: () => T): T[] {
    const all = new Array<T>(this.#word());
    for (let index = 0; index < all.length; index++) all[index] = read();
    return all;
  }

  #array(type: TypedArrayConstructor): TypedArray {
    const [isPooled, start, length] = [this.#word() === 1, this.#word(), this.#word()];
    const buffer = isPooled ? this.#pool : this.#copy(start, length);
    return new type(buffer, isPooled ? start : 0, length / type.BYTES_PER_ELEMENT);
  }

  #optionalArray(type: TypedArrayConstructor): TypedArray | null {
    if (this.#words[this.#at + 2] > 0) return this.#array(type);
    this.#at += 3;
    return null;
  }

  /** `slice` would fill the new buffer with zeros first. */
  #copy(address: number, length: number): ArrayBuffer {
    return new Uint8Array(this.#memory.subarray(address, address + length)).buffer;
  }
}
