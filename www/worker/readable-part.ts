// Recovers the fields that come before the point where a message is cut off or broken.
import { type AnyMessage, BytesList, type MessageType, inspectWire } from "tfdata-wasm";
import { type Scope, nestedScope } from "./wire.js";

const MAX_DEPTH = 100;

/** Returns a whole message with the complete fields of `bytes`, including those inside an incomplete nested message. */
export function readablePart(bytes: Uint8Array, type: MessageType): Uint8Array {
  return completeFields(bytes, { type }, 0);
}

/**
 * Removes the defaults that decoding gave to the fields that the cut may have taken away. `message` was decoded from
 * the readable part of `bytes`. Returns the path of the field in which the bytes end.
 */
export function removeUnread(
  message: AnyMessage | undefined,
  bytes: Uint8Array,
  type: MessageType,
  depth = 0,
): string[] {
  const { fields } = inspectWire(bytes);
  const cut = fields.at(-1)?.cut ? fields.at(-1) : undefined;
  const readable = inspectWire(readablePart(bytes, type)).fields;
  const declared = type.descriptor.fields;
  for (const { number, jsonName } of declared) {
    if (!readable.some((field) => field.number === number)) delete message?.[jsonName];
  }
  const known = declared.find(({ number }) => number === cut?.number);
  if (!cut || !known) return [];
  const inner = depth < MAX_DEPTH && nestedScope(cut, { type })?.type;
  const index = fields.filter(({ number }) => number === cut.number).length - 1;
  const held = known.repeated ? message?.[known.jsonName]?.[index] : message?.[known.jsonName];
  const name = known.repeated && inner ? `${known.jsonName}[${index}]` : known.jsonName;
  return [name, ...(inner ? removeUnread(held, cut.value as Uint8Array, inner, depth + 1) : [])];
}

function completeFields(bytes: Uint8Array, scope: Scope, depth: number): Uint8Array {
  const { fields, problem } = inspectWire(bytes);
  if (!problem) return bytes;
  const last = fields.at(-1);
  if (!last?.cut) return bytes.subarray(0, last?.wireType === "group" ? last.offset : (last?.payload.end ?? 0));
  const inner = depth < MAX_DEPTH && nestedScope(last, scope);
  if (!inner) return bytes.subarray(0, last.offset);
  const payload = completeFields(last.value as Uint8Array, inner, depth + 1);
  // A message with no complete field would read as its defaults, and so would a map's entry with only a key.
  const isEntryWithoutValue =
    inner.entryValue !== undefined && !inspectWire(payload).fields.some(({ number }) => number === 2);
  if (payload.length === 0 || isEntryWithoutValue) return bytes.subarray(0, last.offset);
  // This is the payload after its length, without the one-byte tag of `BytesList.value`.
  const delimited = BytesList.encode({ value: [payload] }).subarray(1);
  const result = new Uint8Array(last.tag.end + delimited.length);
  result.set(bytes.subarray(0, last.tag.end));
  result.set(delimited, last.tag.end);
  return result;
}
