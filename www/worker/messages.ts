// Reads and writes one message. The text module is large, and loads only when a text view asks for it.
import {
  CompressedElement,
  DistributedSnapshotMetadata,
  type Problem,
  type Spec,
  StructuredValue,
  TensorProto,
  type Value,
  fromTensorProto,
  messageType,
  specFromProto,
  uncompressElement,
} from "tfdata-wasm";
import { attempt } from "../values/content.js";
import { toProblem } from "../values/problem.js";

export { guessMessage } from "./lone-message.js";
export { wireLines } from "./wire.js";

export interface Decoded {
  message: object;
  /** What the message packs, or else why that cannot be read. */
  value?: Value;
  spec?: Spec;
  problem?: Problem;
}

export function decodeMessage(bytes: Uint8Array, typeName: string): Decoded {
  const message = messageType(typeName).decode(bytes);
  try {
    return { message, ...contents(bytes, typeName) };
  } catch (thrown) {
    return { message, problem: toProblem(thrown) };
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

export async function printMessage(bytes: Uint8Array, typeName: string, format: "text" | "json"): Promise<string> {
  const { toJson, toText } = await import("tfdata-wasm/text");
  const type = messageType(typeName);
  return format === "text"
    ? toText(type, type.decode(bytes))
    : JSON.stringify(toJson(type, type.decode(bytes)), null, 2);
}

export async function encodeText(text: string, typeName: string): Promise<Uint8Array> {
  const { fromText } = await import("tfdata-wasm/text");
  const type = messageType(typeName);
  return type.encode(fromText(type, text));
}
