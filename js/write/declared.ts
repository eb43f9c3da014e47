// Checks a value against its declaration, and encodes it as the list that a record stores.
import { invalidArgument } from "../errors.js";
import { type Leaf, fitShape, isByteEncoding, storedKind } from "../features/declarations.js";
import { compressZlib, encodeFloatImage } from "../generated/core.js";
import { TensorProto } from "../generated/messages.js";
import { castTensor, itemPath } from "../values/cast.js";
import { checkTensor } from "../values/check.js";
import { isRecord, leafKind } from "../values/describe.js";
import { fitsFloat32, roundingDetails } from "../values/float32.js";
import { textOrBytes, toPlain } from "../values/plain.js";
import { tensorOf } from "../values/tensor.js";
import type { Tensor, Value } from "../values/types.js";
import { callWasm } from "../wasm/runtime.js";
import { toTensorProto } from "./messages.js";

export function storedValues(value: unknown, leaf: Leaf, path: string, roundsFloats: boolean): Tensor["data"] {
  const { dtype, shape, encoding } = leaf;
  const given = isRecord(value) ? checkTensor(value, path) : tensorOf(value, dtype, path);
  const tensor = fitShape(given.dtype === dtype ? given : castTensor(given, dtype, path), shape, path);
  if (encoding === "utf8" && !(tensor.data as Uint8Array[]).every((bytes) => typeof textOrBytes(bytes) === "string")) {
    throw invalidArgument("is not UTF-8, but was declared as text", path);
  }
  if (encoding === "tensor") return [TensorProto.encode(toTensorProto(tensor))];
  if (isByteEncoding(leaf)) {
    const { buffer, byteOffset, byteLength } = tensor.data as ArrayBufferView;
    const bytes = new Uint8Array(buffer, byteOffset, byteLength);
    if (encoding === "png") return [callWasm(() => encodeFloatImage(bytes, tensor.shape[0], tensor.shape[1]))];
    return [encoding === "zlib" ? callWasm(() => compressZlib(bytes)) : bytes];
  }
  const kind = storedKind(leaf);
  if (!roundsFloats) checkNotRounded(leaf.key, tensor, path);
  return (dtype === kind ? tensor : castTensor(tensor, kind, path)).data;
}

/** Throws if the tensor has a float64 that the feature of this name could only store rounded. */
export function checkNotRounded(name: string, { dtype, shape, data }: Tensor, path: string): void {
  const at = dtype === "float64" ? (data as Float64Array).findIndex((number) => !fitsFloat32(number)) : -1;
  if (at < 0) return;
  const cause = `a feature's floats are float32, which would round the float64 ${data[at] as number}`;
  throw invalidArgument(cause, itemPath(path, shape, at), roundingDetails(name));
}

/** Splits a feature list that was read as one dense or ragged tensor into its steps. */
export function stepsOf(list: unknown): unknown {
  if (leafKind(list) !== "tensor" && leafKind(list) !== "ragged") return list;
  const value = list as Extract<Value, { kind: "tensor" | "ragged" }>;
  if (value.kind === "ragged" && value.rowSplits.length !== 1) return list;
  const {
    shape: [rows, ...inner],
    data,
    dtype,
  } = value.kind === "tensor" ? value : value.values;
  const step = data.length / rows || 0;
  const slice = (start: number, end: number, shape: number[]) => ({
    kind: "tensor",
    dtype,
    shape,
    data: data.slice(start * step, end * step),
  });
  if (value.kind === "tensor") return Array.from({ length: rows }, (_, row) => slice(row, row + 1, inner));
  const splits = toPlain(value.rowSplits[0], { int64: "number" }) as number[];
  return splits.slice(1).map((end, row) => slice(splits[row], end, [end - splits[row], ...inner]));
}
