// Checks the arguments of the operations that change elements, which the engine then makes.
import { invalidArgument } from "../errors.js";
import { classOf } from "../type-checks.js";
import { isBytes } from "../values/check.js";
import type { Role } from "../values/columns.js";
import { describe, isRecord } from "../values/describe.js";
import { writeElement } from "../values/write-value.js";
import { type Transform, resultReader } from "./elements.js";
import { type EngineDataset, toCoreProjection } from "./engine-dataset.js";
import type { HostFunction } from "./host-functions.js";
import type { Mapping, OpenedSource } from "./opened-source.js";
import { checkKeys, checkProjection } from "./options.js";
import { messageEncoder } from "./replace-in-messages.js";
import { checkField } from "./selections.js";
import type { ProjectOptions, Replaceable } from "./types.js";

/** The results of `map` go to the engine in batches of about this size. */
const BATCH_BYTES = 512 << 10;

export function explode(parent: EngineDataset, field: string): EngineDataset {
  checkField(field, "field");
  return parent.select((core) => core.explode(field), withEngineValues(parent.source));
}

export function replace(
  parent: EngineDataset,
  field: string,
  values: ReadonlyMap<Replaceable, Replaceable>,
): EngineDataset {
  checkField(field, "field");
  if (classOf(values) !== "Map") throw invalidArgument("must be a Map from old values to new ones", "values");
  const pairs = Array.from(values, (pair) => pair.map(toLiteral));
  const { source } = parent;
  const encode = messageEncoder(source);
  if (encode) return parent.selectWith(encode, (core, id) => core.replace(field, pairs, id));
  // The engine keeps the projection, which is why the options stay.
  const { select, drop, rename } = source.options;
  const edited = source.messages || source.mapping ? withEngineValues(source, { select, drop, rename }) : source;
  return parent.select((core) => core.replace(field, pairs), edited);
}

/** Returns Rust's `Literal`. */
function toLiteral(value: unknown): object {
  if (typeof value === "string" && value.isWellFormed()) return { string: [...new TextEncoder().encode(value)] };
  if (isBytes(value)) return { string: [...value] };
  if (typeof value === "number" || typeof value === "bigint" || typeof value === "boolean")
    return { number: Object.is(value, -0) ? "-0.0" : String(value) };
  throw invalidArgument(`must hold numbers, booleans, strings or bytes, but has ${describe(value)}`, "values");
}

export function map(parent: EngineDataset, transform: Transform): EngineDataset {
  if (typeof transform !== "function") throw invalidArgument("must be a function", "transform");
  const mapping = { results: () => resultReader(parent, transform) };
  const source = withEngineValues(parent.source);
  const description = { ...source.description, records: undefined, hasSpec: false, hasSchema: false };
  return parent.selectWith(resultWriter(mapping, parent.source), (core, id) => core.map(id), {
    ...source,
    description,
    mapping,
  });
}

function resultWriter(mapping: Mapping, parent: OpenedSource): HostFunction {
  return () => ({
    async call(out, _, batch) {
      const resultAt = (await mapping.results())(batch);
      for (let row = 0; row < batch.size && out.byteLength < BATCH_BYTES; row++) {
        const result = await resultAt(row);
        if (result === undefined) throw invalidArgument("returned undefined, and not an element", "transform");
        writeElement(out, result, roleOf(result, parent));
        out.endElement();
      }
    },
  });
}

/** What is made from features is written as features are, unless they would have to be declared for that. */
function roleOf(result: unknown, { description: { records, hasSpec }, files, options }: OpenedSource): Role {
  if (hasSpec || files.hasStream || options.shard) return "object";
  if (records === "example") return "features";
  const hasParts = isRecord(result) && Object.keys(result).sort().join() === "context,featureLists";
  return records === "sequence-example" && hasParts ? records : "object";
}

export function project(parent: EngineDataset, options: ProjectOptions): EngineDataset {
  checkKeys(options, ["select", "drop", "rename"], "options");
  checkProjection(options);
  const [{ source }, projection] = [parent, toCoreProjection(options)];
  const { select, drop, rename } = source.options;
  if (source.mapping || (select ?? drop ?? rename))
    return parent
      .select((core) => core.asStored())
      .select((core) => core.project(projection), withEngineValues(source, options));
  return parent.select((core) => core.project(projection), { ...source, options: { ...source.options, ...options } });
}

/** Describes a source whose elements the engine makes from those of another, and which then have this projection. */
function withEngineValues(source: OpenedSource, { select, drop, rename }: ProjectOptions = {}): OpenedSource {
  const { description, options, messages } = source;
  return {
    ...source,
    messages: undefined,
    mapping: undefined,
    options: { ...options, records: undefined, select, drop, rename },
    description: { ...description, records: messages ? "example" : description.records, dtypes: undefined },
  };
}
