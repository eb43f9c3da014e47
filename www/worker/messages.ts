// Decodes, prints and encodes one message. The text module is large, so it is loaded only when a tab needs it.
import {
  type AnyMessage,
  CompressedElement,
  DistributedSnapshotMetadata,
  type FieldDescriptor,
  type Problem,
  type Spec,
  StructuredValue,
  TensorProto,
  type Value,
  fromTensorProto,
  inspectWire,
  specFromProto,
  uncompressElement,
} from "tfdata-wasm";
import { attempt } from "../values/content.js";
import { toProblem } from "../values/problem.js";
import { readablePart, removeUnread } from "./readable-part.js";
import { typeNamed } from "./types.js";
import { copyUnknownFields, listUnknownFields, lostUnknownFields } from "./unknown-fields.js";

export { guessMessage } from "./single-message.js";
export { wireLines } from "./wire.js";

export interface Decoded {
  typeName: string;
  message: AnyMessage;
  /** The fields of its type and of those inside it, by type name. The page does not have the person's own types. */
  fields: Map<string, readonly FieldDescriptor[]>;
  /** Why `message` has only the first fields of the bytes. */
  unreadable?: Problem;
  /** The path of the field in which unreadable bytes end. */
  incomplete?: string;
  /** The tensors or the spec in the message, or else the problem that prevents reading them. */
  value?: Value;
  spec?: Spec;
  problem?: Problem;
}

export interface Edited {
  bytes: Uint8Array;
  /** Describes the unknown fields of the original that `bytes` lacks. */
  lostFields: string[];
}

function decodeReadable(bytes: Uint8Array, typeName: string): Decoded {
  const type = typeNamed(typeName);
  const fields = new Map([[typeName, type.descriptor.fields]]);
  for (const declared of fields.values()) {
    for (const { message } of declared) if (message) fields.set(message.typeName, message.fields);
  }
  try {
    return { typeName, fields, message: type.decode(bytes) };
  } catch (thrown) {
    const unreadable = inspectWire(bytes).problem;
    if (!unreadable) throw thrown;
    return { typeName, fields, message: type.decode(readablePart(bytes, type)), unreadable };
  }
}

export function decodeMessage(bytes: Uint8Array, typeName: string): Decoded {
  const decoded = decodeReadable(bytes, typeName);
  if (decoded.unreadable)
    return { ...decoded, incomplete: removeUnread(decoded.message, bytes, typeNamed(typeName)).join(".") };
  try {
    return { ...decoded, ...contents(bytes, typeName) };
  } catch (thrown) {
    return { ...decoded, problem: toProblem(thrown) };
  }
}

function contents(bytes: Uint8Array, typeName: string): Pick<Decoded, "value" | "spec"> {
  switch (typeName) {
    case CompressedElement.typeName:
      return { value: uncompressElement(bytes) };
    case TensorProto.typeName:
      return { value: fromTensorProto(TensorProto.decode(bytes)) };
    case DistributedSnapshotMetadata.typeName:
      return { spec: specFromProto(DistributedSnapshotMetadata.decode(bytes).elementSpec) };
    case StructuredValue.typeName:
      return { spec: attempt(() => specFromProto(bytes)) };
    default:
      return {};
  }
}

export async function printMessage(bytes: Uint8Array, typeName: string, format: "text" | "json") {
  const { toJson, toText } = await import("tfdata-wasm/text");
  const type = typeNamed(typeName);
  const { message } = decodeReadable(bytes, typeName);
  const text = format === "text" ? toText(type, message) : formatJson(toJson(type, message));
  return { text, unknownCount: attempt(() => listUnknownFields(bytes, typeName).length) ?? 0 };
}

/** Indents like `JSON.stringify`, which would write negative zero as `0`. */
function formatJson(value: unknown, indent = "\n"): string {
  if (typeof value !== "object" || value === null) return Object.is(value, -0) ? "-0.0" : JSON.stringify(value);
  const isList = Array.isArray(value);
  const items = Object.entries(value).map(
    ([key, item]) => `${indent}  ${isList ? "" : `${JSON.stringify(key)}: `}${formatJson(item, `${indent}  `)}`,
  );
  const body = items.length > 0 ? items.join(",") + indent : "";
  return isList ? `[${body}]` : `{${body}}`;
}

/** Encodes edited text, together with the unknown fields of the original bytes. */
export async function encodeText(text: string, typeName: string, original: Uint8Array): Promise<Edited> {
  const { fromText, toText } = await import("tfdata-wasm/text");
  const type = typeNamed(typeName);
  const edited = fromText(type, text);
  if (listUnknownFields(original, typeName).length === 0) return { bytes: type.encode(edited), lostFields: [] };
  const before = attempt(() => decodeReadable(original, typeName).message);
  if (before) copyUnknownFields(type, before, edited, toText);
  const bytes = type.encode(edited);
  return { bytes, lostFields: lostUnknownFields(original, bytes, typeName) };
}
