// Builds the schema for the options `features`, `featureLists` and `select`.
import { invalidArgument } from "../errors.js";
import { type Leaf, declaredLeaves } from "../features/declarations.js";
import { type Schema, createSchema } from "../features/schema.js";
import type { AnyOpenOptions } from "./options.js";

export function declaredSchema({
  features,
  featureLists,
  otherFeatures,
  records,
  spec,
  select,
}: AnyOpenOptions): Schema | undefined {
  if (features == null && featureLists == null) return undefined;
  const isSequence = featureLists != null || records === "sequence-example";
  if (spec != null) throw invalidArgument("cannot be given with `spec`, which is for serialized tensors", "features");
  if (records != null && records !== (isSequence ? "sequence-example" : "example")) {
    throw invalidArgument(`must be "${isSequence ? "sequence-example" : "example"}" for these declarations`, "records");
  }
  const leaves = [
    ...declaredLeaves(features ?? {}, "features", isSequence ? ["context"] : []),
    ...declaredLeaves(featureLists ?? {}, "featureLists", ["featureLists"]),
  ];
  const keepsOthers = otherFeatures === "keep";
  const nameOf = ({ key }: Leaf) => key;
  if (!keepsOthers) checkSelection(select, leaves.map(nameOf));
  return createSchema(
    leaves.filter((leaf) => select?.includes(nameOf(leaf)) ?? true),
    { isSequence, keepsOthers },
  );
}

export function checkSelection(select: readonly string[] | undefined, names: string[]): void {
  const unknown = select?.find((name) => !names.includes(name));
  if (unknown === undefined) return;
  const known = [...new Set(names)].slice(0, 50).join('", "');
  throw invalidArgument(`\`select\` names "${unknown}", but the keys are "${known}"`);
}
