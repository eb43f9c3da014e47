// Reads the values that Rust serializes as 32-bit words. src/chunk/buffer.rs describes the format.
import { dropBuffer } from "../generated/core.js";
import { ValueTag } from "../generated/tables.js";
import { setOwn } from "../objects.js";
import { callWasm, wasmBytes } from "../wasm/runtime.js";
import { ARRAY_TYPES, DTYPES, type TypedArrayConstructor } from "./dtypes.js";
import { type Items, toTensorData } from "./items.js";
import type { DType, Dict, Tensor, Value } from "./types.js";

export interface PackedTensor {
  dtype: DType;
  shape: number[];
  items: Items;
}

const keyDecoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** Runs `write` in WebAssembly, and then `read` on the buffer whose address it returns. */
export function readValues<T>(write: () => number, read: (reader: ValueReader) => T): T {
  const address = callWasm(write);
  try {
    return callWasm(() => read(new ValueReader(address)));
  } finally {
    callWasm(dropBuffer);
  }
}

/** Everything that it returns is copied out of WebAssembly's memory. Small tensors share one buffer. */
export class ValueReader {
  readonly #memory = wasmBytes();
  readonly #words = new Uint32Array(this.#memory.buffer);
  readonly #pool: ArrayBuffer;
  #at: number;

  constructor(address: number) {
    this.#at = address >>> 2;
    this.#pool = this.#copy(this.word(), this.word());
  }

  word(): number {
    return this.#words[this.#at++];
  }

  tag(): ValueTag {
    return this.word();
  }

  key(): string {
    const address = this.word();
    return keyDecoder.decode(this.#memory.subarray(address, address + this.word()));
  }

  /** Reads a count, and then calls `read` that many times. */
  list<T>(read: () => T): T[] {
    const all = new Array<T>(this.word());
    for (let index = 0; index < all.length; index++) all[index] = read();
    return all;
  }

  packedTensor(): PackedTensor {
    const dtype = DTYPES[this.word() - 1];
    const shape: number[] = [];
    for (let rank = this.word(); rank > 0; rank--) shape.push(this.word() + this.word() * 2 ** 32);
    const pooled = this.word() === 1;
    const [start, length] = [this.word(), this.word()];
    const buffer = pooled ? this.#pool : this.#copy(start, length);
    const type: TypedArrayConstructor = ARRAY_TYPES[dtype] ?? Uint8Array;
    const array = new type(buffer, pooled ? start : 0, length / type.BYTES_PER_ELEMENT);
    if (dtype !== "string") return { dtype, shape, items: array };
    const [count, first] = [this.word(), this.word() >>> 2];
    return { dtype, shape, items: { bytes: array as Uint8Array, ends: this.#words.slice(first, first + count) } };
  }

  tensor(): Tensor {
    const { dtype, shape, items } = this.packedTensor();
    return { kind: "tensor", dtype, shape, data: toTensorData(items) };
  }

  value(): Value {
    switch (this.tag()) {
      case ValueTag.None:
        return null;
      case ValueTag.Tensor:
        return this.tensor();
      case ValueTag.Ragged: {
        const levels = this.word();
        return {
          kind: "ragged",
          values: this.tensor(),
          rowSplits: Array.from({ length: levels }, () => this.tensor()),
        };
      }
      case ValueTag.Sparse:
        return { kind: "sparse", indices: this.tensor(), values: this.tensor(), denseShape: this.tensor() };
      case ValueTag.Optional:
        return { kind: "optional", value: this.value() };
      case ValueTag.List:
        return this.list(() => this.value());
      case ValueTag.Dict: {
        const dict: Dict = {};
        for (let count = this.word(); count > 0; count--) setOwn(dict, this.key(), this.value());
        return dict;
      }
    }
  }

  /** `slice` would fill the new buffer with zeros first. */
  #copy(address: number, length: number): ArrayBuffer {
    return new Uint8Array(this.#memory.subarray(address, address + length)).buffer;
  }
}
