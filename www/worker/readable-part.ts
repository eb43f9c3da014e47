// Recovers the fields that come before the point where a message is cut off or broken.
import { BytesList, type MessageType, inspectWire } from "tfdata-wasm";
import { type Scope, nestedScope } from "./wire.js";

const MAX_DEPTH = 100;

/** Returns a whole message with the complete fields of `bytes`, including those inside an incomplete nested message. */
export function readablePart(bytes: Uint8Array, type: MessageType): Uint8Array {
  return completeFields(bytes, { type }, 0);
}

function completeFields(bytes: Uint8Array, scope: Scope, depth: number): Uint8Array {
  const { fields, problem } = inspectWire(bytes);
  if (!problem) return bytes;
  const last = fields.at(-1);
  if (!last?.cut) return bytes.subarray(0, last?.wireType === "group" ? last.offset : (last?.payload.end ?? 0));
  const inner = depth < MAX_DEPTH && nestedScope(last, scope);
  if (!inner) return bytes.subarray(0, last.offset);
  const payload = completeFields(last.value as Uint8Array, inner, depth + 1);
  // This is the payload after its length, without the one-byte tag of `BytesList.value`.
  const delimited = BytesList.encode({ value: [payload] }).subarray(1);
  const result = new Uint8Array(last.tag.end + delimited.length);
  result.set(bytes.subarray(0, last.tag.end));
  result.set(delimited, last.tag.end);
  return result;
}
