// Serializes values into two flat buffers, one of 32-bit words and one of bytes, so that many elements can be passed
// to WebAssembly in one call. The Rust code in `src/write` reads them.
// Values are copied immediately, so a source may reuse its arrays from one element to the next.
import type { Items } from "../chunk/chunk.js";
import { MAX_BYTES, limitError } from "../values/check.js";
import { ARRAY_TYPES, DTYPES, type TypedArrayConstructor, itemsPerValue } from "../values/dtypes.js";
import type { DType, Tensor, TypedArray } from "../values/types.js";

const DTYPE_NUMBERS = /* @__PURE__ */ new Map(/* @__PURE__ */ DTYPES.map((dtype, index) => [dtype, index + 1]));

/** Writes the items of a column's values from `from` up to `to`. */
export type SliceWriter = (from: number, to: number) => void;

export class ValueWriter {
  /** The number of complete elements. */
  count = 0;
  #words = new Uint32Array(64);
  #wordCount = 0;
  #bytes = new Uint8Array(256);
  #byteCount = 0;
  #elementStart = 0;
  /** Typed views of `#bytes`. They are cached because creating a view costs more than copying a small tensor. */
  readonly #views = new Map<TypedArrayConstructor, TypedArray>();

  get words(): Uint32Array {
    return this.#words.subarray(0, this.#wordCount);
  }

  get bytes(): Uint8Array {
    return this.#bytes.subarray(0, this.#byteCount);
  }

  get byteLength(): number {
    return this.#byteCount + 4 * this.#wordCount;
  }

  clear(): void {
    this.count = this.#wordCount = this.#byteCount = this.#elementStart = 0;
  }

  endElement(): void {
    this.count++;
    this.#elementStart = this.#byteCount;
  }

  word(word: number): void {
    if (this.#wordCount === this.#words.length) {
      const words = new Uint32Array(2 * this.#wordCount);
      words.set(this.#words);
      this.#words = words;
    }
    this.#words[this.#wordCount++] = word;
  }

  /** Writes the count that `content` returns in front of what `content` writes. */
  withCountPrefix(content: () => number): void {
    const at = this.#wordCount;
    this.word(0);
    const count = content();
    this.#words[at] = count;
  }

  span(start: number, length: number): void {
    this.word(start);
    this.word(length);
  }

  /** Copies the bytes and returns their offset. */
  store(bytes: Uint8Array): number {
    const start = this.#allocate(bytes.length);
    this.#bytes.set(bytes, start);
    return start;
  }

  shape(shape: readonly number[]): void {
    this.word(shape.length);
    for (const size of shape) {
      this.word(size);
      this.word(size / 2 ** 32);
    }
  }

  items(dtype: DType, data: Tensor["data"]): void {
    this.word(DTYPE_NUMBERS.get(dtype) as number);
    if (!Array.isArray(data)) return this.span(this.#storeNumbers(dtype, data), data.byteLength);
    const length = data.reduce((sum, string) => sum + string.length, 0);
    let at = this.#allocate(length);
    this.span(at, length);
    this.word(data.length);
    for (const string of data) {
      this.#bytes.set(string, at);
      this.word(string.length);
      at += string.length;
    }
  }

  tensor({ dtype, shape, data }: Tensor): void {
    this.items(dtype, data);
    this.shape(shape);
  }

  /** Copies a whole column once, and returns a function that writes a reference to a range of it. */
  column(dtype: DType, items: Items): SliceWriter {
    const number = DTYPE_NUMBERS.get(dtype) as number;
    const start = "ends" in items ? this.store(items.bytes) : this.#storeNumbers(dtype, items);
    // The reader has already checked the size of each row, so the column does not count as one element.
    this.#elementStart = this.#byteCount;
    if (!("ends" in items)) {
      const width = items.BYTES_PER_ELEMENT * itemsPerValue(dtype);
      return (from, to) => {
        this.word(number);
        this.span(start + from * width, (to - from) * width);
      };
    }
    const startOf = (index: number) => (index === 0 ? 0 : items.ends[index - 1]);
    return (from, to) => {
      this.word(number);
      this.span(start + startOf(from), startOf(to) - startOf(from));
      this.word(to - from);
      for (let index = from; index < to; index++) this.word(items.ends[index] - startOf(index));
    };
  }

  #storeNumbers(dtype: DType, data: TypedArray): number {
    const start = this.#allocate(data.byteLength);
    const type = ARRAY_TYPES[dtype] as TypedArrayConstructor;
    let view = this.#views.get(type);
    if (!view)
      this.#views.set(type, (view = new type(this.#bytes.buffer, 0, this.#bytes.length / type.BYTES_PER_ELEMENT)));
    // Between arrays of one type this copies bytes, and so keeps a NaN's bits.
    (view as Float64Array).set(data as Float64Array, start / type.BYTES_PER_ELEMENT);
    return start;
  }

  /** Returns an offset that is a multiple of 8, so that it is aligned for every typed array. */
  #allocate(length: number): number {
    const start = this.#byteCount;
    const end = start + Math.ceil(length / 8) * 8;
    if (end - this.#elementStart > MAX_BYTES)
      throw limitError("is larger than the limit of 1 GiB. Split it into smaller ones");
    if (end > this.#bytes.length) {
      const bytes = new Uint8Array(Math.max(end, Math.min(2 * this.#bytes.length, MAX_BYTES)));
      bytes.set(this.bytes);
      this.#bytes = bytes;
      this.#views.clear();
    }
    this.#byteCount = end;
    return start;
  }
}
