import type { CoreDataset } from "../generated/core.js";
import { type CoreSpec, fromCoreSpec } from "../values/spec.js";
import type { Spec } from "../values/types.js";
import type { ClassNames, FieldMedia } from "./types.js";

/** What the options and the edits leave of a source's structure. */
export interface Structure {
  spec: Spec | null;
  classNames: ClassNames[];
  media: FieldMedia[];
}

export function unknownStructure(): Structure {
  return { spec: null, classNames: [], media: [] };
}

export function structureOf(
  dataset: CoreDataset,
  { hasSpec, hasSchema }: { hasSpec: boolean; hasSchema?: boolean },
): Structure {
  const spec = hasSpec || hasSchema ? (dataset.spec() as CoreSpec | undefined) : undefined;
  const classNames = (dataset.classNames() as [string[], string[]][]).map(([path, names]) => ({ path, names }));
  return { spec: spec ? fromCoreSpec(spec) : null, classNames, media: dataset.media() as FieldMedia[] };
}
