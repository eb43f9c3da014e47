// Converts the tree of features in TFDS's `features.json` to the leaves that the decoder works with.
import { type Leaf, combinationProblem, defaultTensor } from "../features/declarations.js";
import { MAX_RANK, isSize } from "../values/check.js";
import { isRecord } from "../values/describe.js";
import { ARRAY_TYPES } from "../values/dtypes.js";
import type { DType } from "../values/types.js";
import type { Json } from "./info.js";

export interface FeatureTree {
  leaves: Leaf[];
  /** The paths of the dicts, of the features that may have class names, and of the nested datasets. */
  dicts: string[][];
  labels: string[][];
  datasets: string[][];
  /** The features whose stored form is not known. */
  unknown: { path: string[]; className: string }[];
}

/** A `Sequence` or a `Dataset` around a feature. */
interface Level {
  length: number | null;
  isDataset: boolean;
}

const MAX_DEPTH = 40;
const TEXT = { dtype: "string", shape: [] };
/** In the present form of the file, a node has its content under one of these keys. */
const CONTENT_KEYS = [
  "featuresDict",
  "sequence",
  "tensor",
  "text",
  "classLabel",
  "image",
  "boundingBox",
  "audio",
  "video",
  "translation",
];

export function parseFeatures(root: Json): FeatureTree {
  const tree: FeatureTree = { leaves: [], dicts: [], labels: [], datasets: [], unknown: [] };

  function visit(node: Json, path: string[], levels: Level[]): void {
    if (!isRecord(node) || path.length + levels.length > MAX_DEPTH) throw new Error("it is not a tree of features");
    const { className, content, isProto } = unwrap(node);
    const addTensor = (tensor: Json, at = path, within = levels): void => {
      const leaf = tensorLeaf(tensor, at, within);
      if (leaf) tree.leaves.push(leaf);
      else tree.unknown.push({ path: at, className });
    };
    const variableLength = [...levels, { length: null, isDataset: false }];
    switch (isRecord(content) ? className : "") {
      case "FeaturesDict":
        tree.dicts.push(path);
        for (const [key, child] of Object.entries((isProto ? content.features : content) ?? {}))
          visit(child, [...path, key], levels);
        return;
      case "Sequence":
      case "Dataset": {
        const isDataset = className === "Dataset";
        if (isDataset) tree.datasets.push(path);
        return visit(content.feature, path, [...levels, { length: sizeOf(content.length ?? -1), isDataset }]);
      }
      case "Tensor":
      case "Scalar":
        return addTensor(content);
      case "Audio":
        return addTensor((content.lazyDecode ?? content.lazy_decode) ? TEXT : content);
      case "ClassLabel":
      case "LabeledImage":
        tree.labels.push(path);
        return addTensor(className === "ClassLabel" ? { dtype: "int64" } : TEXT);
      case "Text":
      case "Image":
        return addTensor(content.use_encoder ? { dtype: "int64", shape: [null] } : TEXT);
      case "BBoxFeature":
        return addTensor({ dtype: "float32", shape: [4] });
      case "Video":
        return addTensor(TEXT, path, [...levels, { length: shapeOf(content.shape)[0] ?? null, isDataset: false }]);
      case "Translation":
        return (content.languages ?? []).forEach((language: unknown) => addTensor(TEXT, [...path, String(language)]));
      case "TranslationVariableLanguages":
        return ["language", "translation"].forEach((key) => addTensor(TEXT, [...path, key], variableLength));
      default:
        tree.unknown.push({ path, className });
    }
  }

  visit(root, [], []);
  return tree;
}

/** Releases around 4.2 wrote `{type, content}`, and some later ones put JSON text in `content` or `jsonFeature`. */
function unwrap(node: Json): { className: string; content: Json; isProto: boolean } {
  const className = String(node.type ?? node.pythonClassName).replace(/^.*\./s, "");
  const key = CONTENT_KEYS.find((key) => key in node);
  const content = key ? node[key] : (node.content ?? node.jsonFeature?.json);
  return {
    className,
    content: typeof content === "string" ? JSON.parse(content) : content,
    isProto: !!(key ?? node.proto_cls),
  };
}

function sizeOf(size: Json): number | null {
  if (size === null || Number(size) === -1) return null;
  if (isSize(Number(size))) return Number(size);
  throw new Error(`${JSON.stringify(size)} is not a size`);
}

function shapeOf(shape: Json): (number | null)[] {
  return (Array.isArray(shape) ? shape : (shape?.dimensions ?? [])).map(sizeOf);
}

/** Returns `undefined` if TFDS has no way to store such a tensor. */
function tensorLeaf(tensor: Json, path: string[], levels: Level[]): Leaf | undefined {
  const dtype = String(tensor.dtype).replace(/^(object|str|bytes)_?$/, "string") as DType;
  const itemShape = shapeOf(tensor.shape);
  const encodingName = String(tensor.encoding || "none").toLowerCase();
  const encoding = encodingName === "bytes" ? "raw" : encodingName === "zlib" ? "zlib" : undefined;
  if (!Object.hasOwn(ARRAY_TYPES, dtype) || itemShape.length > MAX_RANK || (!encoding && encodingName !== "none"))
    return undefined;

  const innermost = levels.at(-1);
  const isNested = levels.length > 1;
  const length = isNested ? null : (innermost?.length ?? null);
  const hasShapeKey = !!encoding && itemShape.filter((size) => size === null).length > 1;
  const keyOf = (...parts: string[]) => [...path, ...parts].join("/");
  const valueParts = hasShapeKey ? ["value"] : [];
  const flatValues = isNested ? ["ragged_flat_values"] : [];
  const leaf: Leaf = {
    path,
    key: keyOf(...valueParts, ...flatValues),
    dtype,
    shape: innermost && !encoding ? [length, ...itemShape] : itemShape,
    encoding,
    repeats: innermost && encoding ? length : undefined,
    hasRaggedItems: !!encoding && innermost?.isDataset && itemShape[0] === null,
    shapeKey: hasShapeKey ? keyOf("shape", ...flatValues) : undefined,
    lengthKeys: levels.slice(1).map((_, level) => keyOf(...valueParts, `ragged_row_lengths_${level}`)),
    isBitcast: dtype === "uint64",
  };
  if (combinationProblem(hasShapeKey ? { ...leaf, shape: [] } : leaf) || dtype === "variant" || dtype === "resource")
    return undefined;
  return tensor.optional && !leaf.shape.includes(null)
    ? { ...leaf, default: defaultTensor(lowestValue(dtype), leaf, leaf.key) }
    : leaf;
}

/** TFDS gives this for an optional feature that is absent. Every float is parsed as float32. */
function lowestValue(dtype: DType): unknown {
  if (dtype === "string" || dtype === "bool") return dtype === "string" ? "" : false;
  if (dtype.startsWith("int")) return -(2n ** (BigInt(dtype.slice(3)) - 1n));
  const floats: Partial<Record<DType, number>> = {
    float16: -65504,
    bfloat16: -3.3895313892515355e38,
    float32: -3.4028234663852886e38,
    float64: -Infinity,
  };
  return floats[dtype] ?? 0n;
}
