import type { TypedTensor } from "../values/is-tensor.js";
import type { TensorValues } from "../values/tensor.js";
import type { DType, Ragged, Tensor } from "../values/types.js";

/** What a feature's stored values mean. */
export interface FeatureDeclaration {
  /** Integers and `bool` are read from an int64 list, floats from a float list, and `string` from a bytes list. */
  dtype: DType;
  /** The default is `[null]`. One size may be `null`, or any number of them with the encoding `tensor`. */
  shape?: readonly (number | null)[];
  /**
   * The feature is one byte string: `raw` little-endian values, the same compressed with `zlib`, or a `tensor` from
   * `tf.io.serialize_tensor`. For the dtype `string`, `utf8` says that the values are text.
   */
  encoding?: "raw" | "zlib" | "tensor" | "utf8";
  /** The value for a record that lacks the feature. A single value fills the shape. */
  default?: TensorValues | Tensor;
}

/** Declarations by feature name. A bare dtype is short for `{ dtype, shape: [null] }`. */
export type FeatureDeclarations = Readonly<Record<string, DType | FeatureDeclaration>>;

type TensorOf<Declared> = TypedTensor<Declared extends { dtype: infer D extends DType } ? D : Declared & DType>;

/** The element that these declarations give. */
export type DeclaredFeatures<Features extends FeatureDeclarations> = {
  -readonly [Name in keyof Features]: TensorOf<Features[Name]>;
};

/** A feature list is one tensor if the first size of its steps is fixed, and is otherwise ragged. */
export type DeclaredLists<Lists extends FeatureDeclarations> = {
  -readonly [Name in keyof Lists]: Lists[Name] extends { shape: readonly [] | readonly [number, ...unknown[]] }
    ? TensorOf<Lists[Name]>
    : Ragged & { values: TensorOf<Lists[Name]> };
};

type RaggedOf<Declared> = Ragged & { values: TensorOf<Declared> };

/** The column of tensors whose shape is `Shape`. It has a further dimension, for the elements of the batch. */
type ColumnOf<Declared, Shape> = Shape extends readonly number[]
  ? TensorOf<Declared>
  : Shape extends readonly [null, ...number[]]
    ? RaggedOf<Declared>
    : Shape extends readonly [unknown, ...unknown[]]
      ? TensorOf<Declared>[]
      : TensorOf<Declared> | RaggedOf<Declared> | TensorOf<Declared>[];

type ShapeOf<Declared> = Declared extends { shape: infer Shape }
  ? Shape
  : "shape" extends keyof Declared
    ? unknown
    : [null];

/**
 * The columns that these declarations give in `batches()`: a tensor if the shape is fixed, a ragged tensor if only its
 * first size varies, and otherwise an array with a tensor for each element.
 */
export type DeclaredColumns<Features extends FeatureDeclarations> = {
  -readonly [Name in keyof Features]: ColumnOf<Features[Name], ShapeOf<Features[Name]>>;
};

/** A feature list's column is ragged if its steps have a fixed shape, and is otherwise an array of its values. */
export type DeclaredListColumns<Lists extends FeatureDeclarations> = {
  -readonly [Name in keyof Lists]: ShapeOf<Lists[Name]> extends readonly number[]
    ? RaggedOf<Lists[Name]>
    : ShapeOf<Lists[Name]> extends readonly [unknown, ...unknown[]]
      ? DeclaredLists<Lists>[Name][]
      : RaggedOf<Lists[Name]> | (TensorOf<Lists[Name]> | RaggedOf<Lists[Name]>)[];
};
