// The options `drop` and `rename`, and `select` for messages. They apply to the top-level keys of decoded chunks.
import type { Chunk, ComponentColumn, ComponentsChunk } from "../chunk/chunk.js";
import { type Warning, invalidArgument, namedOptions } from "../errors.js";
import { type Schema, createSchema } from "../features/schema.js";
import { closestName } from "../generated/core.js";
import type { FieldDescriptor, MessageDescriptor } from "../messages/types.js";
import { byCodePoint, getOwn } from "../objects.js";
import { type CoreSpec, flattenSpec, fromCoreSpec } from "../values/spec.js";
import { callWasm } from "../wasm/runtime.js";
import type { OpenOptions } from "./types.js";

const MAX_REMEMBERED_NAMES = 10_000;

/** Returns a sentence that suggests one of the `names`, or an empty string if there are none. */
export function suggestName(wanted: string, names: Iterable<string>): string {
  const closest = callWasm(() => closestName(wanted.toWellFormed(), [...names]));
  return closest === undefined ? "" : ` The closest name is "${closest}".`;
}

export function checkNames(option: string, given: readonly string[], names: string[]): void {
  const unknown = given.find((name) => !names.includes(name));
  if (unknown === undefined) return;
  const known = [...new Set(names)].slice(0, 50).join('", "');
  throw invalidArgument(`\`${option}\` names "${unknown}", but the keys are "${known}"`);
}

export class Projection {
  readonly #select: readonly string[] | undefined;
  readonly #drop: readonly string[];
  readonly #rename: Readonly<Record<string, string>>;
  /** The names that each option gives. */
  readonly #given: [option: string, names: readonly string[]][];
  /** For each name that `rename` gives, the stored name that has been seen to take it. */
  readonly #owners: Map<string, string | undefined>;
  readonly #seen = new Set<string>();
  /** Whether the names are one level down, in `context` and `featureLists`. */
  readonly #isSequence: boolean;

  constructor({ select, drop, rename }: Pick<OpenOptions, "select" | "drop" | "rename">, isSequence: boolean) {
    [this.#select, this.#drop, this.#rename] = [select, drop ?? [], rename ?? {}];
    this.#given = Object.entries({ select: select ?? [], drop: this.#drop, rename: Object.keys(this.#rename) });
    this.#owners = new Map(Object.values(this.#rename).map((name) => [name, undefined]));
    this.#isSequence = isSequence;
    Object.keys(this.#rename).forEach((name) => this.#nameFor(name));
  }

  /** Fails unless the options suit elements that have exactly these keys. */
  check(names: string[]): void {
    for (const [option, given] of this.#given) checkNames(option, given, names);
    names.forEach((name) => this.#nameFor(name));
  }

  /** Warns of the names that no chunk has had. */
  warnings(): Warning[] {
    return this.#given.flatMap(([option, given]) =>
      given
        .filter((name) => this.#seen.size > 0 && !this.#seen.has(name))
        .map((field): Warning => {
          const message = `No element has "${field}", which \`${option}\` names.${suggestName(field, this.#seen)}`;
          return { reason: "unknown-selection", message, field };
        }),
    );
  }

  chunk(chunk: Chunk): Chunk {
    if (chunk.form === "components") return this.components(chunk);
    if (chunk.form === "messages") {
      const messages = chunk.messages.map((message) => this.#dict(message as Record<string, unknown>));
      return { ...chunk, messages, descriptor: chunk.descriptor && this.descriptor(chunk.descriptor) };
    }
    const features = chunk.features.flatMap((column) => this.#see(column.name).map((name) => ({ ...column, name })));
    return {
      ...chunk,
      features,
      declared: chunk.declared && this.components(chunk.declared),
      ...(chunk.form !== "example" && { featureLists: chunk.featureLists.map((lists) => this.#dict(lists)) }),
    } as Chunk;
  }

  /** The columns are reordered with the keys, since they must stay in flat order. */
  components(chunk: ComponentsChunk): ComponentsChunk {
    let next = 0;
    const take = (spec: CoreSpec): ComponentColumn[] => {
      const { length } = flattenSpec(fromCoreSpec(spec)).filter((leaf) => leaf.spec.kind !== "none");
      return chunk.columns.slice(next, (next += length));
    };
    const project = (spec: CoreSpec, isInner: boolean): { spec: CoreSpec; columns: ComponentColumn[] } => {
      const [tupleName, fields] = (spec as Extract<CoreSpec, { dict: unknown }>).dict;
      const parts = fields.flatMap(([key, field]) => {
        if (!isInner) return { key, ...project(field, true) };
        const columns = take(field);
        return this.#see(key).map((key) => ({ key, spec: field, columns }));
      });
      if (tupleName === undefined) parts.sort((a, b) => byCodePoint(a.key, b.key));
      const columns = parts.flatMap((part) => part.columns);
      return { spec: { dict: [tupleName, parts.map((part) => [part.key, part.spec])] }, columns };
    };
    return { ...chunk, ...project(chunk.spec!, !this.#isSequence) };
  }

  schema(schema: Schema): Schema {
    const leaves = schema.leaves.flatMap((leaf) =>
      this.path(leaf.path).map((path) => ({ ...leaf, path, key: path.slice(Number(this.#isSequence)).join("/") })),
    );
    return createSchema(leaves, { ...schema, dicts: schema.dicts.flatMap((path) => this.path(path)) });
  }

  descriptor({ typeName, fields }: MessageDescriptor): MessageDescriptor {
    const renamed = (field: FieldDescriptor) =>
      this.#nameFor(field.jsonName).map((jsonName) => ({ ...field, jsonName, message: field.message }));
    return { typeName, fields: fields.flatMap(renamed) };
  }

  /** Returns the new path, or none if the field is left out. */
  path(path: readonly string[]): string[][] {
    const level = Number(this.#isSequence);
    if (path.length <= level) return [[...path]];
    return this.#nameFor(path[level]).map((name) => path.with(level, name));
  }

  #dict<Item>(dict: Record<string, Item>): Record<string, Item> {
    return Object.fromEntries(
      Object.entries(dict).flatMap(([key, item]) => this.#see(key).map((name) => [name, item])),
    );
  }

  #see(name: string): string[] {
    if (this.#seen.size < MAX_REMEMBERED_NAMES || this.#given.some(([, given]) => given.includes(name)))
      this.#seen.add(name);
    return this.#nameFor(name);
  }

  /** Returns the new name, or none if the field is left out. */
  #nameFor(stored: string): string[] {
    if (this.#drop.includes(stored) || this.#select?.includes(stored) === false) return [];
    const name = getOwn(this.#rename, stored) ?? stored;
    if (!this.#owners.has(name)) return [name];
    const owner = this.#owners.get(name) ?? stored;
    if (owner !== stored)
      throw invalidArgument(`\`rename\` would give both "${owner}" and "${stored}" the name "${name}"`, undefined, {
        reason: "name-collision",
        options: namedOptions("rename"),
      });
    this.#owners.set(name, stored);
    return [name];
  }
}
