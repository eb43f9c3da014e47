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

function tapeOf(value: Value): [Uint32Array, Uint8Array, number] {
  const tape = new Tape();
  const count = putComponents(tape, widened(undefined, value, ""), value, "");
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

/** The message that TensorFlow's `UncompressElement` takes. It holds the flat components, and no structure. */
export function compressElement(value: Value): CompressedElement {
  const tape = tapeOf(value);
  return CompressedElement.decode(callWasm(() => encodeCompressedElement(...tape)));
}
