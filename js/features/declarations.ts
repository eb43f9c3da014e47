// Checks the user's declarations of features, and converts them to the leaves that the decoder works with.
import { invalidArgument } from "../errors.js";
import { castTensor } from "../values/cast.js";
import { MAX_RANK, checkTensor, countOf, isSize, limitError } from "../values/check.js";
import { describe, fieldPath, isRecord } from "../values/describe.js";
import { ARRAY_TYPES } from "../values/dtypes.js";
import { reshaped, tensorOf } from "../values/tensor.js";
import type { DType, Tensor } from "../values/types.js";
import type { FeatureDeclaration } from "./types.js";

/** One tensor of an element, and how it is stored in a record. */
export interface Leaf {
  /** Its place in the element. */
  path: string[];
  /** The name of the stored feature that holds its values. */
  key: string;
  dtype: DType;
  /** The shape of one item. Only a list and a repeated leaf have more than one item. */
  shape: (number | null)[];
  /** With `png`, the four channels of each pixel are the bytes of a float32, as TensorFlow Datasets stores it. */
  encoding?: FeatureDeclaration["encoding"] | "png";
  default?: Tensor;
  /** It is a feature list, with one item for each step. */
  isList?: boolean;
  /** It has one encoded item for each byte string. The number is how many there must be, or `null` for any number. */
  repeats?: number | null;
  /** How many of the items' first dimensions are ragged. With none, the items are stacked. */
  raggedAxes?: number;
  /** The stored feature that holds each item's dimensions. */
  shapeKey?: string;
  /** The stored features that hold the row lengths of a nested sequence, outermost first. */
  lengthKeys?: string[];
  /** A `uint64` is stored as its bits, as TensorFlow Datasets does. */
  isBitcast?: boolean;
  /** It comes from `features.json`, so the user cannot change it. */
  isFromTfds?: boolean;
}

const KEYS = ["dtype", "shape", "encoding", "default"];
const ENCODINGS = ["raw", "zlib", "tensor", "utf8"];
const LIST_DTYPES = /^(u?int(8|16|32|64)|bool|b?float16|float(32|64)|string)$/;
const MAX_DEFAULT_VALUES = 1 << 22;

export const isByteEncoding = ({ encoding }: Pick<Leaf, "encoding">): boolean => !!encoding && encoding !== "utf8";

/** Returns the kind of list that holds a leaf's values. */
export function storedKind(leaf: Pick<Leaf, "dtype" | "encoding">): "string" | "float32" | "int64" {
  return leaf.dtype === "string" || isByteEncoding(leaf)
    ? "string"
    : leaf.dtype.includes("float")
      ? "float32"
      : "int64";
}

/** `option` is `features` or `featureLists`, and `parent` is where the leaves are in the element. */
export function declaredLeaves(declarations: unknown, option: string, parent: string[] = []): Leaf[] {
  if (!isRecord(declarations)) {
    throw invalidArgument('must be an object, such as { label: { dtype: "int64", shape: [] } }', option);
  }
  return Object.entries(declarations).map(([key, declaration]) => {
    const leaf = { path: [...parent, key], key, ...checkDeclaration(declaration, fieldPath(option, key)) };
    return option === "featureLists" ? { ...leaf, isList: true, raggedAxes: leaf.shape[0] === null ? 1 : 0 } : leaf;
  });
}

function checkDeclaration(given: unknown, field: string): Pick<Leaf, "dtype" | "shape" | "encoding" | "default"> {
  const declaration = typeof given === "string" ? { dtype: given } : given;
  if (!isRecord(declaration)) throw invalidArgument(`must be a dtype or an object, but is ${describe(given)}`, field);
  const unknown = Object.keys(declaration).find((key) => !KEYS.includes(key));
  if (unknown) throw invalidArgument(`has the key "${unknown}", but the keys are ${KEYS.join(", ")}`, field);
  const { dtype, shape = [null], encoding, default: fallback } = declaration as unknown as FeatureDeclaration;
  if (!Object.hasOwn(ARRAY_TYPES, dtype) || dtype === "variant" || dtype === "resource") {
    throw invalidArgument(`${JSON.stringify(dtype)} is not a dtype of values, such as "int64" or "float32"`, field);
  }
  if (!Array.isArray(shape) || shape.length > MAX_RANK || !shape.every((size) => size === null || isSize(size))) {
    throw invalidArgument("the shape must be an array of sizes, with null for an unknown one", field);
  }
  const problem = combinationProblem({ dtype, shape, encoding });
  if (problem) throw invalidArgument(problem, field);
  const leaf = { dtype, shape: [...(shape as Leaf["shape"])], encoding };
  return fallback === undefined
    ? leaf
    : { ...leaf, default: defaultTensor(fallback, leaf, fieldPath(field, "default")) };
}

/** Says why a dtype, a shape and an encoding cannot be used together, if they cannot. */
function combinationProblem({ dtype, shape = [], encoding }: FeatureDeclaration): string | undefined {
  if (encoding !== undefined && !ENCODINGS.includes(encoding))
    return `the encoding must be one of ${ENCODINGS.join(", ")}`;
  if (encoding === "tensor") return undefined;
  if (shape.filter((size) => size === null).length > 1)
    return 'only one size may be unknown, except with the encoding "tensor"';
  if (encoding === "utf8") return dtype === "string" ? undefined : 'the encoding "utf8" is for the dtype string';
  if (encoding) return dtype === "string" ? `strings have no ${encoding} encoding` : undefined;
  return LIST_DTYPES.test(dtype) ? undefined : `a list cannot hold ${dtype} values, so they need an encoding`;
}

export function defaultTensor(value: unknown, { dtype, shape }: Pick<Leaf, "dtype" | "shape">, field: string): Tensor {
  const given = isRecord(value) ? castTensor(checkTensor(value, field), dtype, field) : tensorOf(value, dtype, field);
  if (given.shape.length > 0) return fitShape(given, shape, field);
  const sizes = shape.map((size) => size ?? 1);
  if (countOf(sizes) > MAX_DEFAULT_VALUES) throw limitError(`fills more than ${MAX_DEFAULT_VALUES} values`, field);
  const { data } = given;
  const items = Array.from({ length: countOf(sizes) * data.length }, (_, index) => data[index % data.length]);
  return { ...given, shape: sizes, data: (data.constructor as Int8ArrayConstructor).from(items as number[]) };
}

/** Returns the tensor in a declared shape. Only a flat list of values is rearranged to fit it. */
function fitShape(tensor: Tensor, shape: Leaf["shape"], field: string): Tensor {
  const fits =
    tensor.shape.length === shape.length &&
    shape.every((size, axis) => (size ?? tensor.shape[axis]) === tensor.shape[axis]);
  if (fits) return tensor;
  if (tensor.shape.length <= 1) return reshaped(tensor, shape, field);
  const declared = shape.map((size) => size ?? "?").join(", ");
  throw invalidArgument(`has the shape [${tensor.shape.join(", ")}], but [${declared}] was declared`, field);
}
