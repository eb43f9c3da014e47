// Converts values and specs to messages.
import { invalidArgument } from "../errors.js";
import { encodeComponent, encodeCompressedElement, encodeSpec } from "../generated/core.js";
import { CompressedElement, StructuredValue, TensorProto } from "../generated/messages.js";
import { describe, leafKind } from "../values/describe.js";
import { toCoreSpec } from "../values/spec.js";
import type { Leaf, Spec, Value } from "../values/types.js";
import { callWasm } from "../wasm/runtime.js";
import { writeComponents } from "./components.js";
import { widenSpec } from "./infer.js";
import { ValueWriter } from "../values/value-writer.js";

function serialize(value: unknown, spec?: Spec): [Uint32Array, Uint8Array, number] {
  const out = new ValueWriter();
  const count = writeComponents(out, spec ? toCoreSpec(spec) : widenSpec(undefined, value, ""), value, "");
  return [out.words, out.bytes, count];
}

/** Returns the message that `tf.io.serialize_tensor` creates. A ragged, sparse or optional value becomes a variant. */
export function toTensorProto(tensor: Leaf): TensorProto {
  if (!leafKind(tensor)) throw invalidArgument(`must be a tensor, but is ${describe(tensor)}`, "tensor");
  const [words, bytes] = serialize(tensor);
  return TensorProto.decode(callWasm(() => encodeComponent(words, bytes)));
}

/** Returns the message that is stored in `dataset_spec.pb`. */
export function specToProto(spec: Spec): StructuredValue {
  const coreSpec = toCoreSpec(spec);
  return StructuredValue.decode(callWasm(() => encodeSpec(coreSpec)));
}

/**
 * Returns the message that TensorFlow's `UncompressElement` takes. It contains the flat components without their
 * structure. An object's keys are sorted, so a named tuple needs its `spec`. With a spec, a leaf may be a plain value.
 */
export function compressElement(value: Value): CompressedElement;
export function compressElement(value: unknown, spec: Spec | null | undefined): CompressedElement;
export function compressElement(value: unknown, spec?: Spec | null): CompressedElement {
  // `elements.map(compressElement)` passes an index here.
  const serialized = serialize(value, typeof spec === "number" ? undefined : (spec ?? undefined));
  return CompressedElement.decode(callWasm(() => encodeCompressedElement(...serialized)));
}
