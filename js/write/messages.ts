// Converts values and specs to messages.
import { invalidArgument } from "../errors.js";
import { encodeSpec, encodeValue } from "../generated/core.js";
import { CompressedElement, StructuredValue, TensorProto } from "../generated/messages.js";
import { describe, leafKind } from "../values/describe.js";
import { toCoreSpec } from "../values/spec.js";
import type { Leaf, Spec, Value } from "../values/types.js";
import { callWasm } from "../wasm/runtime.js";
import { ValueWriter } from "../values/value-writer.js";
import { elementWriter } from "./element-rows.js";

function encode(value: unknown, given: Spec | undefined, compresses: boolean): Uint8Array {
  const [out, spec] = [new ValueWriter(), given && toCoreSpec(given)];
  elementWriter(spec)(out, value);
  return callWasm(() => encodeValue(out.words, out.bytes, spec, compresses));
}

/** Returns the message that `tf.io.serialize_tensor` creates. A ragged, sparse or optional value becomes a variant. */
export function toTensorProto(tensor: Leaf): TensorProto {
  if (!leafKind(tensor)) throw invalidArgument(`must be a tensor, but is ${describe(tensor)}`, "tensor");
  return TensorProto.decode(encode(tensor, undefined, false));
}

/** Returns the message that is stored in `dataset_spec.pb`. */
export function specToProto(spec: Spec): StructuredValue {
  const coreSpec = toCoreSpec(spec);
  return StructuredValue.decode(callWasm(() => encodeSpec(coreSpec)));
}

/**
 * Returns the message that TensorFlow's `UncompressElement` takes. It contains the flat components without their
 * structure. An object's keys are sorted, so a named tuple needs its `spec`. With a spec, a leaf may be a plain value.
 *
 * @example
 * const bytes = CompressedElement.encode(compressElement([tensor([1n, 2n]), tensor("hello")]));
 */
export function compressElement(value: Value): CompressedElement;
export function compressElement(value: unknown, spec: Spec | null | undefined): CompressedElement;
export function compressElement(value: unknown, spec?: Spec | null): CompressedElement {
  // `elements.map(compressElement)` passes an index here.
  return CompressedElement.decode(encode(value, typeof spec === "number" ? undefined : (spec ?? undefined), true));
}
