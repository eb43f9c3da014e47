// Builds the schema for the options `features` and `featureLists`.
import { invalidArgument } from "../errors.js";
import { declaredLeaves } from "../features/declarations.js";
import { type Schema, createSchema } from "../features/schema.js";
import type { AnyOpenOptions } from "./options.js";

export function declaredSchema({
  features,
  featureLists,
  otherFeatures,
  records,
  spec,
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
  return createSchema(leaves, { isSequence, keepsOthers: otherFeatures === "keep" });
}
