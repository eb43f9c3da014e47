// Gives the features that the core finds in TFDS's `features.json` the form of declared ones.
import type { Warning } from "../errors.js";
import { type Leaf, defaultTensor } from "../features/declarations.js";
import { tfdsFeatures } from "../generated/core.js";
import { callWasm } from "../wasm/runtime.js";

/** Rust's `StoredFeatures`. */
export interface FeatureTree<TreeLeaf = Leaf> {
  leaves: TreeLeaf[];
  /** The paths of the dicts, and of the nested datasets. */
  dicts: string[][];
  datasets: string[][];
  /** The features that may have class names. */
  labels: { path: string[]; fileName: string; numClasses: number | null }[];
  /** The features whose stored form is not known. */
  unknown: { path: string[] }[];
}

/** Rust's `Leaf`. */
interface CoreLeaf extends Omit<Leaf, "encoding" | "shapeKey" | "default"> {
  encoding: Leaf["encoding"] | null;
  shapeKey: string | null;
  fill: string | boolean | number | bigint | null;
}

/** `text` is `undefined` if the file is missing. Without `features`, the records are to be read as they are stored. */
export function parseFeatures(text: string | undefined): { features: FeatureTree | undefined; warnings: Warning[] } {
  const [tree, warnings] = callWasm(() => tfdsFeatures(text) as [FeatureTree<CoreLeaf> | null, Warning[]]);
  return { features: tree ? { ...tree, leaves: tree.leaves.map(toLeaf) } : undefined, warnings };
}

function toLeaf({ encoding, shapeKey, fill, ...leaf }: CoreLeaf): Leaf {
  return {
    ...leaf,
    encoding: encoding ?? undefined,
    shapeKey: shapeKey ?? undefined,
    default: fill === null ? undefined : defaultTensor(fill, leaf, leaf.key),
  };
}
