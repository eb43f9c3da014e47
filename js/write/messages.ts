// Leads from values and specs to their messages.
import { invalidArgument } from "../errors.js";
import { encodeComponent, encodeCompressedElement, encodeSpec } from "../generated/core.js";
import { CompressedElement, StructuredValue, TensorProto } from "../generated/messages.js";
import { describe, leafKind } from "../values/describe.js";
import { toCoreSpec } from "../values/spec.js";
import type { Leaf, Spec, Value } from "../values/types.js";
import { callWasm } from "../wasm/runtime.js";
import { putComponents } from "./components.js";
import { widened } from "./infer.js";
import { Tape } from "./tape.js";

function tapeOf(value: unknown, spec?: Spec): [Uint32Array, Uint8Array, number] {
  const tape = new Tape();
  const count = putComponents(tape, spec ? toCoreSpec(spec) : widened(undefined, value, ""), value, "");
  return [tape.words, tape.bytes, count];
}

/** The message that `tf.io.serialize_tensor` makes. A ragged, sparse or optional value becomes a variant. */
export function toTensorProto(tensor: Leaf): TensorProto {
  if (!leafKind(tensor)) throw invalidArgument(`must be a tensor, but is ${describe(tensor)}`, "tensor");
  const [words, bytes] = tapeOf(tensor);
  return TensorProto.decode(callWasm(() => encodeComponent(words, bytes)));
}

/** The message that `dataset_spec.pb` holds. */
export function specToProto(spec: Spec): StructuredValue {
  const coreSpec = toCoreSpec(spec);
  return StructuredValue.decode(callWasm(() => encodeSpec(coreSpec)));
}

/**
 * The message that TensorFlow's `UncompressElement` takes: the flat components, with no structure. An object's keys
 * are sorted, so a named tuple needs its `spec`. With one, a leaf may be plain.
 */
export function compressElement(value: Value): CompressedElement;
export function compressElement(value: unknown, spec: Spec | null | undefined): CompressedElement;
export function compressElement(value: unknown, spec?: Spec | null): CompressedElement {
  // `elements.map(compressElement)` passes an index here.
  const tape = tapeOf(value, typeof spec === "number" ? undefined : (spec ?? undefined));
  return CompressedElement.decode(callWasm(() => encodeCompressedElement(...tape)));
}
