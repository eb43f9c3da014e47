// The fields of any message, with no schema.
import type { Problem } from "../errors.js";
import { inspectFields, throwMessageError } from "../generated/core.js";
import { toProblem } from "../wasm/runtime.js";
import { bytesArgument, exchange } from "./calls.js";
import { bool, decodeUtf8, uint32, uint64 } from "./buffer-reader.js";
import type { BytesInit } from "./types.js";

/** Offsets in the whole input; `end` is the first byte after the range. */
export interface ByteRange {
  start: number;
  end: number;
}

export type WireType = "varint" | "fixed64" | "delimited" | "group" | "fixed32";

export interface WireField {
  number: number;
  wireType: WireType;
  /** The field's first byte. */
  offset: number;
  tag: ByteRange;
  /** Only a `delimited` field has one. */
  length?: ByteRange;
  /** Of a group, what lies between its two tags. */
  payload: ByteRange;
  /** A number's bits, unsigned; or else the payload's bytes. */
  value: bigint | Uint8Array;
  /** A `fixed32` or `fixed64`, read as a float or a double. */
  float?: number;
  /** A payload that is printable UTF-8. */
  text?: string;
  /** A group's content, or a payload that reads as a message. Other bytes may do so by chance. */
  fields?: WireField[];
  /** The input ends or breaks inside this field, and `payload` is what there is. */
  cut?: true;
}

export interface WireView {
  /** All that is readable. */
  fields: WireField[];
  /** Why the reading stopped early, and at which `offset`. */
  problem?: Problem;
}

const WIRE_TYPES = ["varint", "fixed64", "delimited", "group", "group", "fixed32"] as const;

/**
 * The tree of any message's fields. Broken bytes do not throw: they give a `problem`.
 *
 * It gives at most a million fields.
 *
 * @example
 * const { fields, problem } = inspectWire(Uint8Array.of(0x0a, 1, 0x78));
 */
export function inspectWire(bytes: BytesInit): WireView {
  // The values are views of this one copy, since a copy for each would hold nested bytes many times over.
  const input = new Uint8Array(bytesArgument(bytes));
  return exchange(input, inspectFields, () => {
    const view: WireView = { fields: [] };
    const parents: { fields?: WireField[] }[] = [view];
    for (let left = uint32(); left > 0; left--) {
      const depth = uint32();
      const field = readField(input);
      (parents[depth].fields ??= []).push(field);
      parents[depth + 1] = field;
    }
    try {
      throwMessageError(0);
    } catch (thrown) {
      view.problem = toProblem(thrown);
    }
    return view;
  });
}

function readField(input: Uint8Array): WireField {
  const number = uint32();
  const wireType = WIRE_TYPES[uint32()];
  const cut = bool();
  const isText = bool();
  const tag = { start: uint32(), end: uint32() };
  const payload = { start: uint32(), end: uint32() };
  const field: WireField = { number, wireType, offset: tag.start, tag, payload, value: uint64() };
  if (wireType === "fixed32" || wireType === "fixed64") {
    const bits = new DataView(input.buffer, payload.start);
    field.value = wireType === "fixed32" ? BigInt(bits.getUint32(0, true)) : bits.getBigUint64(0, true);
    field.float = wireType === "fixed32" ? bits.getFloat32(0, true) : bits.getFloat64(0, true);
  } else if (wireType !== "varint") field.value = input.subarray(payload.start, payload.end);
  if (wireType === "group") field.fields = [];
  if (wireType === "delimited") field.length = { start: tag.end, end: payload.start };
  if (isText) field.text = decodeUtf8(field.value as Uint8Array);
  if (cut) field.cut = true;
  return field;
}
