// The leaves of a dataset's elements, as a spec for users and as the declarations that `src/decode/declared` takes.
import { getOwn, setOwn } from "../objects.js";
import { flattenSpec, formatFieldPath, toCoreSpec } from "../values/spec.js";
import type { Spec, Tensor } from "../values/types.js";
import { type Leaf, storedKind } from "./declarations.js";

export interface Schema {
  /** They are in the spec's flat order. */
  leaves: Leaf[];
  spec: Spec;
  isSequence: boolean;
  /** Whether the features that are not declared are also in the elements. The spec then covers only a part. */
  keepsOthers: boolean;
  /** The paths of dicts that the element has even if they hold no leaf. */
  dicts: string[][];
}

type DictSpec = Extract<Spec, { kind: "dict" }>;

const KINDS = ["string", "float32", "int64"];

export function createSchema(
  leaves: Leaf[],
  { isSequence = false, keepsOthers = false, dicts = [] as string[][] },
): Schema {
  let spec: Spec = { kind: "dict", fields: {} };
  const dictAt = (path: string[]): DictSpec =>
    path.reduce((dict, key) => {
      if (!getOwn(dict.fields, key)) setOwn(dict.fields, key, { kind: "dict", fields: {} });
      return dict.fields[key] as DictSpec;
    }, spec as DictSpec);
  (isSequence ? [["context"], ["featureLists"]] : dicts).forEach(dictAt);
  const leafOf = new Map<Spec, Leaf>();
  for (const leaf of leaves) {
    const leafSpec = specOf(leaf);
    leafOf.set(leafSpec, leaf);
    if (leaf.path.length === 0) spec = leafSpec;
    else setOwn(dictAt(leaf.path.slice(0, -1)).fields, leaf.path[leaf.path.length - 1], leafSpec);
  }
  return {
    leaves: flattenSpec(spec).map((flat) => leafOf.get(flat.spec) as Leaf),
    spec,
    isSequence,
    keepsOthers,
    dicts,
  };
}

/** Returns the name by which `select` chooses the leaf or the dict at a path. */
function selectedName({ isSequence }: Schema, path: readonly string[]): string {
  return path[isSequence ? 1 : 0];
}

export function selectSchema(schema: Schema, select: readonly string[] | undefined): Schema {
  if (!select) return schema;
  const isSelected = (path: string[]) => select.includes(selectedName(schema, path));
  const leaves = schema.leaves.filter(({ path }) => isSelected(path));
  return createSchema(leaves, { ...schema, dicts: schema.dicts.filter(isSelected) });
}

function specOf({ dtype, shape: itemShape, isList, repeats, raggedAxes = 0, lengthKeys = [] }: Leaf): Spec {
  const items = isList || repeats !== undefined ? [repeats ?? null] : [];
  const inner = itemShape.map((size, axis) => (axis < raggedAxes ? null : size));
  const shape = [...lengthKeys.map(() => null), ...items, ...inner];
  const raggedRank = lengthKeys.length + raggedAxes;
  return raggedRank > 0
    ? { kind: "ragged", dtype, shape, raggedRank, rowSplitsDtype: "int64" }
    : { kind: "tensor", dtype, shape };
}

/** Returns the names of the features that hold a leaf's values, its shape and its row lengths. */
function storedKeys(leaf: Leaf): string[] {
  return [leaf.key, leaf.shapeKey ?? leaf.key, ...(leaf.lengthKeys ?? [])];
}

/** Returns Rust's `Declarations`. */
export function toCoreDeclarations({ spec: whole, leaves, isSequence, keepsOthers }: Schema): object {
  const [features, lists] = [false, true].map((isList) => [
    ...new Set(leaves.filter((leaf) => !!leaf.isList === isList).flatMap(storedKeys)),
  ]);
  const featureNumbers = new Map(features.map((key, index) => [key, index]));
  const listNumbers = new Map(lists.map((key, index) => [key, features.length + index]));
  const toCore = (leaf: Leaf) => {
    const [spec, kind] = [specOf(leaf), storedKind(leaf)];
    return {
      name: formatFieldPath(leaf.path),
      dtype: leaf.dtype,
      denseShape: spec.kind === "tensor" ? spec.shape : null,
      shape: leaf.shape,
      encoding: leaf.encoding ?? (leaf.dtype === kind || leaf.isBitcast ? "plain" : "converted"),
      kind: KINDS.indexOf(kind),
      key: (leaf.isList ? listNumbers : featureNumbers).get(leaf.key),
      shapeKey: leaf.shapeKey === undefined ? null : featureNumbers.get(leaf.shapeKey),
      lengthKeys: leaf.lengthKeys?.map((key) => featureNumbers.get(key)) ?? [],
      isList: !!leaf.isList,
      isRepeated: leaf.repeats !== undefined,
      raggedAxes: leaf.raggedAxes ?? 0,
      isFromTfds: !!leaf.isFromTfds,
      default: leaf.default && packed(leaf.default),
    };
  };
  return {
    spec: toCoreSpec(whole),
    features: leaves.map(toCore),
    keys: [features, lists],
    sequences: isSequence,
    keepsOthers,
  };
}

/** Returns a tensor's bytes, where its strings end among them, and its shape. */
function packed({ data, shape }: Tensor): unknown[] {
  if (!Array.isArray(data)) return [new Uint8Array(data.buffer, data.byteOffset, data.byteLength), [], shape];
  let end = 0;
  return [data.flatMap((string) => [...string]), data.map(({ length }) => (end += length)), shape];
}
