// Leads from messages to values and specs.
import { readCompressed, readSpec, readTensor } from "../generated/core.js";
import {
  CompressedElement,
  type CompressedElementInit,
  StructuredValue,
  type StructuredValueInit,
  TensorProto,
  type TensorProtoInit,
} from "../generated/messages.js";
import { viewOfBytes } from "../type-checks.js";
import { callWasm } from "../wasm/runtime.js";
import { giveOwnBuffers } from "./owned.js";
import { type CoreSpec, fromCoreSpec, toCoreSpec } from "./spec.js";
import { readBatch } from "./column-reader.js";
import { rowsOf } from "./rows.js";
import type { Spec, Value } from "./types.js";

type Bytes = ArrayBufferView | ArrayBuffer;

function bytesOf<Init>(type: { encode(init: Init): Uint8Array }, message: Init | Bytes): Uint8Array {
  return viewOfBytes(message) ?? type.encode(message as Init);
}

function readValue(write: () => number): Value {
  return giveOwnBuffers(rowsOf(readBatch(write).element!)[0]);
}

/** The tensor in a `TensorProto`, or in its bytes. A variant is shown as what it holds. */
export function fromTensorProto(message: TensorProtoInit | Bytes): Value {
  const bytes = bytesOf(TensorProto, message);
  return readValue(() => readTensor(bytes));
}

/** The value in a `CompressedElement`, or in its bytes: with no spec, the array of its flat components. */
export function uncompressElement(message: CompressedElementInit | Bytes, spec?: Spec | null): Value {
  const [bytes, coreSpec] = [bytesOf(CompressedElement, message), spec && toCoreSpec(spec)];
  return readValue(() => readCompressed(bytes, coreSpec));
}

/** The spec in a `StructuredValue`, or in its bytes, such as `dataset_spec.pb`. */
export function specFromProto(message: StructuredValueInit | Bytes): Spec {
  const bytes = bytesOf(StructuredValue, message);
  return fromCoreSpec(callWasm(() => readSpec(bytes) as CoreSpec));
}
