// Decodes only the fields that a condition or a grouping names.
import type { Chunk } from "../chunk/chunk.js";
import { type ChunkField, fieldsOf } from "../chunk/fields.js";
import type { ChunkContent } from "../chunk/read-chunk.js";
import { namesOfPath } from "../condition/values.js";
import { TfDataError, type Warning } from "../errors.js";
import type { MessageDescriptor } from "../messages/types.js";
import type { NamedFields } from "../select/types.js";
import { fieldNamed } from "../values/flatten-message.js";
import { flattenSpec, fromCoreSpec } from "../values/spec.js";
import { suggestName } from "./projection.js";

const MAX_REMEMBERED_NAMES = 10_000;

/** `decode` makes one pass, for these values of `select`. `names` says of each name whether it must exist. */
export async function* readNamedFields(
  names: Map<string, boolean>,
  { records, spec, schema }: ChunkContent,
  descriptor: MessageDescriptor | undefined,
  decode: (select: string[], onWarning: (warning: Warning) => void) => AsyncIterable<Chunk>,
): AsyncGenerator<NamedFields> {
  const isSequence = records === "sequence-example";
  const required = [...names.keys()].filter((name) => names.get(name) && !isDeclared(name, descriptor));
  const leaves = spec ? flattenSpec(fromCoreSpec(spec)) : [];
  const known = new Set(leaves.flatMap(({ path }) => namesOfPath(path, isSequence)));
  const checkNames = (): void => {
    const field = required.find((name) => !known.has(name));
    if (field === undefined) return;
    const cause = `no element has the field "${field}".${suggestName(field, known)}`;
    throw new TfDataError("invalid-argument", cause.slice(0, -1), { reason: "unknown-field", field });
  };
  // The spec names every field, unless some features are not declared or a leaf can hold others.
  const isOpenEnded = leaves.some(
    ({ spec }) => spec.kind === "optional" || ("dtype" in spec && spec.dtype === "variant"),
  );
  if (spec && !schema?.keepsOthers && !isOpenEnded) checkNames();

  const isInside = (name: string, path: string) => name.startsWith(path) && /^($|[.[])/.test(name.slice(path.length));
  const features = [...names.keys()].flatMap((name) => namesOfPath(name, isSequence));
  const keys = leaves
    .filter(({ path }) => features.some((name) => isInside(name, path)))
    .map(({ keys }) => String(keys[0]));
  // The core knows the names of the features that it does not decode, and suggests one for each that it never finds.
  const onWarning = ({ choices = [] }: Warning) => choices.forEach((name) => known.add(name));
  let isEmpty = true;
  for await (const chunk of decode([...new Set([...features, ...keys])], onWarning)) {
    const byName = new Map<string, ChunkField[]>();
    for (const field of fieldsOf(chunk)) {
      for (const name of namesOfPath(field.path, isSequence)) {
        if (names.has(name)) byName.set(name, [...(byName.get(name) ?? []), field]);
        if (names.has(name) || known.size < MAX_REMEMBERED_NAMES) known.add(name);
      }
    }
    isEmpty = false;
    yield { records: chunk.records!, fieldsNamed: (name) => byName.get(name) ?? [] };
  }
  if (!isEmpty) checkNames();
}

/** A field of a message type exists even if no record sets it. */
function isDeclared(path: string, descriptor: MessageDescriptor | undefined): boolean {
  const [name, rest] = path.split(/\.(.*)/s);
  const field = fieldNamed(descriptor, name);
  return !!field && (rest === undefined || isDeclared(rest, field.message));
}
