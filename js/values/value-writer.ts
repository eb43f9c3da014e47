// Serializes values into two flat buffers, one of 32-bit words and one of bytes, so that many elements can be passed
// to WebAssembly in one call. src/hosted/values.rs describes the format.
// Values are copied immediately, so a source may reuse its arrays from one element to the next.
import { invalidArgument } from "../errors.js";
import { ValueTag } from "../generated/tables.js";
import { MAX_BYTES, isBytes, limitError } from "./check.js";
import type { Role } from "./columns.js";
import { ARRAY_TYPES, DTYPES, type TypedArrayConstructor } from "./dtypes.js";
import type { DType, Tensor, TypedArray } from "./types.js";

const [TEXT_FLAG, PLAIN_FLAG] = [1, 2];
const SHORT_TEXT = 64;
const textEncoder = /* @__PURE__ */ new TextEncoder();
const DTYPE_NUMBERS = /* @__PURE__ */ new Map(/* @__PURE__ */ DTYPES.map((dtype, index) => [dtype, index + 1]));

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

  /** Where each name and role that has been used is in `#bytes`. */
  readonly #names = new Map<string, [start: number, length: number]>();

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
    this.#names.clear();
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

  missing(): void {
    this.word(ValueTag.Missing);
  }

  /** The tensor must have been checked. */
  value({ dtype, shape, data }: Tensor): void {
    this.word(ValueTag.Tensor);
    this.word(0);
    this.#items(dtype, data);
    this.word(shape.length);
    for (const size of shape) {
      this.word(size);
      this.word(size / 2 ** 32);
    }
  }

  /** Writes one plain value of a common dtype without making a tensor of it. For any other, it returns false. */
  scalar(value: unknown, dtype: DType): boolean {
    if (dtype === "string" && typeof value === "string" && value.isWellFormed()) this.#text(value, 0, "");
    else if (dtype === "string" && isBytes(value)) this.#string(0, this.store(value), value.length);
    else if (typeof value === "number" && (dtype === "float32" || dtype === "float64")) this.#number(dtype, value);
    else if (dtype !== "int64") return false;
    else if (typeof value === "bigint" && BigInt.asIntN(64, value) === value) this.#number(dtype, value);
    else if (Number.isSafeInteger(value)) this.#safeInteger(value as number);
    else return false;
    return true;
  }

  /** Writes a value that is not an object, or bytes. A number is stored as `dtype`, if that is given. */
  plain(value: unknown, path: string, dtype?: DType): void {
    if (typeof value === "string") this.#text(value, TEXT_FLAG, path);
    else if (typeof value === "number") this.#number(dtype ?? "float64", value);
    else if (typeof value === "boolean") this.#number("bool", Number(value));
    else if (typeof value === "bigint") this.#number(dtype ?? dtypeOfInteger(value, path), value);
    else if (!isBytes(value)) this.word(ValueTag.Null);
    else this.#string(PLAIN_FLAG, this.store(value), value.length);
  }

  /** Writes the number of an enum's value where its name would be. */
  unnamedEnum(value: number): void {
    this.#text(String(value), TEXT_FLAG | PLAIN_FLAG, "");
  }

  /** Writes one row of an answer to a question about each row. */
  answer(truth: boolean): void {
    this.#number("bool", Number(truth));
    this.endElement();
  }

  /** `count` values must follow. */
  list(role: Role, count: number): void {
    this.word(ValueTag.List);
    this.name(role);
    this.word(count);
  }

  /** `count` different names must follow, each with its value. */
  struct(role: Role, count: number): void {
    this.word(ValueTag.Struct);
    this.name(role);
    this.word(count);
  }

  name(name: string): void {
    let span = this.#names.get(name);
    if (!span) {
      if (!name.isWellFormed()) throw invalidArgument("a key holds a lone surrogate");
      const bytes = textEncoder.encode(name);
      this.#names.set(name, (span = [this.store(bytes), bytes.length]));
    }
    this.span(span[0], span[1]);
  }

  #items(dtype: DType, data: Tensor["data"]): void {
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

  #text(text: string, flags: number, path: string): void {
    // `TextEncoder` costs more for each call than a short word does in all.
    if (text.length <= SHORT_TEXT) {
      const start = this.#allocate(text.length);
      let at = 0;
      for (; at < text.length && text.charCodeAt(at) < 0x80; at++) this.#bytes[start + at] = text.charCodeAt(at);
      if (at === text.length) return this.#string(flags, start, at);
      this.#byteCount = start;
    }
    if (!text.isWellFormed()) throw invalidArgument("holds a lone surrogate, which UTF-8 cannot store", path);
    const bytes = textEncoder.encode(text);
    this.#string(flags, this.store(bytes), bytes.length);
  }

  #string(flags: number, start: number, length: number): void {
    this.#scalar(flags, "string", start, length);
    this.word(1);
    this.word(length);
    this.word(0);
  }

  #number(dtype: DType, value: number | bigint): void {
    const start = this.#allocate(8);
    const view = this.#viewOf(dtype);
    view[start / view.BYTES_PER_ELEMENT] = value;
    this.#scalar(PLAIN_FLAG, dtype, start, view.BYTES_PER_ELEMENT);
    this.word(0);
  }

  /** Writes an int64 as its two halves, since a `bigint` would have to be allocated. */
  #safeInteger(value: number): void {
    const start = this.#allocate(8);
    const halves = this.#viewOf("int32");
    halves[start / 4] = value;
    halves[start / 4 + 1] = Math.floor(value / 2 ** 32);
    this.#scalar(PLAIN_FLAG, "int64", start, 8);
    this.word(0);
  }

  #scalar(flags: number, dtype: DType, start: number, length: number): void {
    this.word(ValueTag.Tensor);
    this.word(flags);
    this.word(DTYPE_NUMBERS.get(dtype) as number);
    this.span(start, length);
  }

  #storeNumbers(dtype: DType, data: TypedArray): number {
    const start = this.#allocate(data.byteLength);
    // Between arrays of one type this copies bytes, and so keeps a NaN's bits.
    (this.#viewOf(dtype) as Float64Array).set(data as Float64Array, start / data.BYTES_PER_ELEMENT);
    return start;
  }

  #viewOf(dtype: DType): TypedArray {
    const type = ARRAY_TYPES[dtype] as TypedArrayConstructor;
    let view = this.#views.get(type);
    if (!view)
      this.#views.set(type, (view = new type(this.#bytes.buffer, 0, this.#bytes.length / type.BYTES_PER_ELEMENT)));
    return view;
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

function dtypeOfInteger(integer: bigint, path: string): DType {
  if (BigInt.asIntN(64, integer) === integer) return "int64";
  if (BigInt.asUintN(64, integer) === integer) return "uint64";
  throw invalidArgument(`${integer} does not fit in 64 bits`, path);
}
