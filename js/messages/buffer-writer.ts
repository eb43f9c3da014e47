// Checks single values, and puts them in the buffer that `src/message/buffer.rs` reads.
import { encodeMessage } from "../generated/core.js";
import { viewOfBytes } from "../type-checks.js";
import { bigints, doubles, floats, halves } from "./bits.js";
import { KEPT_BYTES, MAX_BYTES, exchange, tooLarge } from "./calls.js";
import { ValidationError, expected, show } from "./validation-error.js";
import { enumSchemas, shortName } from "./schema.js";

/** `depth` is that of the message that holds the value: -1 for the root itself. */
export type Write = (value: unknown, depth: number) => void;

const FIRST_WORDS = 1024;
const HEAD_BYTES = 256;
/** Beyond this length, a call into the engine is faster than a loop. */
const SHORT_STRING = 64;
/** NaNs differ in their bits, and equal messages must encode alike. */
const FLOAT_NAN = 0x7fc00000;
const DOUBLE_NAN_HIGH = 0x7ff80000;

let words = new Int32Array(FIRST_WORDS);
let memory = new Uint8Array(words.buffer);
let at = 0;
/** This view is used for any short buffer, since copying a few words too many costs less than making a view. */
let head = memory.subarray(0, HEAD_BYTES);

/** Encodes a value, and has `read` take the answer. A getter in the value may encode another meanwhile. */
export function encodeWith<Answer>(type: number, write: Write, value: unknown, read: () => Answer): Answer {
  const start = at;
  try {
    write(value, -1);
    const buffer = start === 0 && at * 4 <= HEAD_BYTES ? head : memory.subarray(start * 4, at * 4);
    return exchange(buffer, encodeMessage, read, type);
  } catch (thrown) {
    throw thrown instanceof ValidationError ? thrown.toTfDataError() : thrown;
  } finally {
    at = start;
    if (start === 0 && memory.length > KEPT_BYTES) resize(FIRST_WORDS);
  }
}

function resize(length: number): void {
  const written = words.subarray(0, at);
  words = new Int32Array(length);
  words.set(written);
  memory = new Uint8Array(words.buffer);
  head = memory.subarray(0, HEAD_BYTES);
}

function makeRoom(count: number): void {
  if (at + count <= words.length) return;
  if ((at + count) * 4 > MAX_BYTES) throw tooLarge();
  resize(Math.min(Math.max(at + count + FIRST_WORDS, words.length * 2), MAX_BYTES >>> 2));
}

export function word(value: number): void {
  if (at === words.length) makeRoom(1);
  words[at++] = value;
}

/** Writes a field's number and its value, unless the value is a default, whose words are all zero. */
export function unlessDefault(number: number, value: unknown, write: Write): void {
  const start = at;
  word(number);
  write(value, 0);
  for (let index = start + 1; index < at; index++) if (words[index] !== 0) return;
  at = start;
}

function pair(low: number, high: number): void {
  word(low);
  word(high);
}

/** The slow way, which knows every spelling of an integer and every reason to refuse one. */
function integer(value: unknown, bits: 32 | 64, signed: boolean): bigint {
  const name = `${signed ? "int" : "uint"}${bits}`;
  const isDecimal = bits === 64 && typeof value === "string" && /^-?\d{1,40}$/.test(value);
  if (!isDecimal && typeof value !== "bigint" && !Number.isInteger(value)) {
    throw expected(`an integer (${name})`, value);
  }
  const exact = BigInt(value as string | bigint | number);
  if ((signed ? BigInt.asIntN(bits, exact) : BigInt.asUintN(bits, exact)) !== exact) {
    throw new ValidationError(`${show(value)} is out of range for ${name}`);
  }
  if (typeof value === "number" && !Number.isSafeInteger(value)) {
    throw new ValidationError(
      `${value} is not a safe integer, and may have been rounded. Pass a bigint or a decimal string`,
    );
  }
  return exact;
}

export function int32(value: unknown): void {
  word(typeof value === "number" && (value | 0) === value ? value : Number(integer(value, 32, true)));
}

/** Writes a list if it has room and needs no conversion, and says whether it was. */
export function plainInt32s(items: unknown[]): boolean {
  const { length } = items;
  if (length >= words.length - at) return false;
  const buffer = words;
  const start = at + 1;
  for (let index = 0; index < length; index++) {
    const item = items[index];
    if (typeof item !== "number" || (item | 0) !== item) return false;
    buffer[start + index] = item;
  }
  buffer[start - 1] = length;
  at = start + length;
  return true;
}

export function uint32(value: unknown): void {
  word(typeof value === "number" && value >>> 0 === value ? value : Number(integer(value, 32, false)));
}

export function int64(value: unknown): void {
  if (typeof value === "number" && (value | 0) === value) return pair(value, value >> 31);
  bigints[0] = typeof value === "bigint" && BigInt.asIntN(64, value) === value ? value : integer(value, 64, true);
  pair(halves[0], halves[1]);
}

export function uint64(value: unknown): void {
  if (typeof value === "number" && value >>> 0 === value) return pair(value, 0);
  bigints[0] = typeof value === "bigint" && BigInt.asUintN(64, value) === value ? value : integer(value, 64, false);
  pair(halves[0], halves[1]);
}

/** Only a `number` may be rounded. */
function exactReal(value: unknown, name: string, round: (value: number) => number): number {
  if (typeof value !== "bigint") throw expected("a number", value);
  const nearest = round(Number(value));
  if (!Number.isFinite(nearest) || BigInt(nearest) !== value)
    throw new ValidationError(`a ${name} cannot hold ${value}n exactly`);
  return nearest;
}

export function float(value: unknown): void {
  const real = typeof value === "number" ? value : exactReal(value, "float", Math.fround);
  floats[0] = real;
  if (Math.abs(floats[0]) === Infinity && Number.isFinite(real))
    throw new ValidationError(`${real} is out of range for float`);
  word(Number.isNaN(real) ? FLOAT_NAN : halves[0]);
}

export function double(value: unknown): void {
  doubles[0] = typeof value === "number" ? value : exactReal(value, "double", Number);
  if (Number.isNaN(value)) pair(0, DOUBLE_NAN_HIGH);
  else pair(halves[0], halves[1]);
}

export function bool(value: unknown): void {
  if (typeof value !== "boolean") throw expected("true or false", value);
  word(value ? 1 : 0);
}

export function string(value: unknown): void {
  if (typeof value !== "string") throw expected("a string", value);
  if (value.length <= SHORT_STRING && ascii(value)) return;
  if (!value.isWellFormed()) throw new ValidationError("the string has a lone surrogate, which UTF-8 cannot hold");
  content(new TextEncoder().encode(value));
}

/** Writes a string if it is all ASCII, and says whether it was. */
function ascii(text: string): boolean {
  const { length } = text;
  const count = 1 + ((length + 3) >> 2);
  makeRoom(count);
  let allBits = 0;
  for (let index = 0, to = at * 4 + 4; index < length; index++) allBits |= memory[to++] = text.charCodeAt(index);
  if (allBits > 0x7f) return false;
  words[at] = length;
  at += count;
  return true;
}

export function asBytes(value: unknown): Uint8Array {
  const view = value instanceof Uint8Array ? value : viewOfBytes(value);
  if (!view) throw expected("bytes (a typed array, ArrayBuffer or DataView)", value);
  return view;
}

export function content(view: Uint8Array): void {
  const count = 1 + Math.ceil(view.length / 4);
  makeRoom(count);
  words[at] = view.length;
  if (count > 1) memory.set(view, at * 4 + 4);
  at += count;
}

export function bytes(value: unknown): void {
  content(asBytes(value));
}

export function enumWriter(typeName: string, enums = enumSchemas): (value: unknown) => void {
  let numbers: Map<unknown, number> | undefined;
  return (value) => {
    if (typeof value === "number" || typeof value === "bigint") return int32(value);
    const number = (numbers ??= new Map(Object.entries(enums.get(typeName)!))).get(value);
    if (number === undefined) {
      const example = [...numbers.keys()].slice(0, 2).at(-1);
      throw expected(`a name of ${shortName(typeName)}, such as ${show(example)}, or a number`, value);
    }
    word(number);
  };
}
