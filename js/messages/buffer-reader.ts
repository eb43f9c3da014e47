// Reads the values in a buffer in WebAssembly's memory, in the order of `src/message/buffer.rs`.
import { INLINE_BYTES } from "../generated/tables.js";
import { setOwn } from "../objects.js";
import { wasmBytes } from "../wasm/runtime.js";
import { enumSchemas } from "./schema.js";
import { bigints, doubles, floats, halves, unsignedBigints } from "./bits.js";

let memory = new Uint8Array(0);
let words = new Int32Array(0);
let at = 0;

/** Beyond these lengths, a call into the engine is faster than a loop. */
const SHORT_STRING = 32;
const LOOPED_BYTES = 24;

let utf8: InstanceType<typeof TextDecoder> | undefined;

export function seek(address: number): void {
  if (memory !== wasmBytes()) {
    memory = wasmBytes();
    words = new Int32Array(memory.buffer);
  }
  at = address >>> 2;
}

export const int32 = (): number => words[at++];
export const uint32 = (): number => words[at++] >>> 0;
export const bool = (): boolean => words[at++] !== 0;

export function float(): number {
  halves[0] = words[at++];
  return floats[0];
}

function wide(): 0 {
  halves[0] = words[at++];
  halves[1] = words[at++];
  return 0;
}

export const double = (): number => doubles[wide()];
export const int64 = (): bigint => bigints[wide()];
export const uint64 = (): bigint => unsignedBigints[wide()];

export function string(): string {
  const length = words[at++];
  if (length === 0) return "";
  const start = at;
  at += (length + 3) >>> 2;
  return (length <= SHORT_STRING && ascii(start, length)) || decodeUtf8(memory.subarray(start * 4, start * 4 + length));
}

/** A leading U+FEFF is part of the string. */
export function decodeUtf8(bytes: Uint8Array): string {
  return (utf8 ??= new TextDecoder("utf-8", { ignoreBOM: true })).decode(bytes);
}

/** Empty where a byte is not ASCII. */
function ascii(start: number, length: number): string {
  let text = "";
  for (let index = start, left = length; left > 0; left -= 4) {
    const word = words[index++];
    if ((word & 0x80808080) !== 0) return "";
    const a = word & 0xff;
    const b = (word >> 8) & 0xff;
    const c = (word >> 16) & 0xff;
    if (left > 3) text += String.fromCharCode(a, b, c, word >> 24);
    else if (left === 3) text += String.fromCharCode(a, b, c);
    else if (left === 2) text += String.fromCharCode(a, b);
    else text += String.fromCharCode(a);
  }
  return text;
}

export function bytes(): Uint8Array<ArrayBuffer> {
  const length = words[at++];
  if (length > INLINE_BYTES) return copyOut(uint32(), length);
  const start = at * 4;
  at += (length + 3) >>> 2;
  return copyOut(start, length);
}

/** A copy of some of WebAssembly's memory. */
export function copyOut(start: number, length: number): Uint8Array<ArrayBuffer> {
  if (length > LOOPED_BYTES) return memory.slice(start, start + length);
  const copy = new Uint8Array(length);
  for (let index = 0; index < length; index++) copy[index] = memory[start + index];
  return copy;
}

export function enumReader<Name extends string>(typeName: string, enums = enumSchemas): () => Name | number {
  let names: Name[] | undefined;
  return () => {
    const number = words[at++];
    return (names ??= namesByNumber(enums.get(typeName)!) as Name[])[number] ?? number;
  };
}

function namesByNumber(numbers: Record<string, number>): string[] {
  const names: string[] = [];
  for (const [name, number] of Object.entries(numbers)) names[number] ??= name;
  return names;
}

export function list<Item>(read: () => Item): Item[] {
  const count = words[at++];
  if (count === 0) return [];
  const items = new Array<Item>(count);
  for (let index = 0; index < count; index++) items[index] = read();
  return items;
}

// The engine learns what an array holds from the line that made it, so these three get lines of their own.

export function int32List(): number[] {
  const count = words[at++];
  const items = new Array<number>(count);
  for (let index = 0; index < count; index++) items[index] = words[at + index];
  at += count;
  return items;
}

export function floatList(): number[] {
  const items = new Array<number>(words[at++]);
  for (let index = 0; index < items.length; index++) items[index] = float();
  return items;
}

export function doubleList(): number[] {
  const items = new Array<number>(words[at++]);
  for (let index = 0; index < items.length; index++) items[index] = double();
  return items;
}

export function map<Item>(read: () => Item): Record<string, Item> {
  const items = {};
  for (let left = words[at++]; left > 0; left--) setOwn(items, string(), read());
  return items;
}

export function withUnknown<Message extends { $unknown?: Uint8Array }>(message: Message): Message {
  if (words[at] === 0) at++;
  else message.$unknown = bytes();
  return message;
}
