// Makes the public objects of a compiled schema's types.
import { closest } from "fastest-levenshtein";
import { invalidArgument } from "../errors.js";
import { registerTypes } from "../generated/schema.js";
import { createMessageType, freezeField } from "../messages/define.js";
import { type MessageGuess, rankTypes } from "../messages/guess.js";
import { DESCRIPTOR_SET } from "../messages/schema.js";
import type { BytesInit, FieldDescriptor, MessageType } from "../messages/types.js";
import { show } from "../messages/validation-error.js";
import { callWasm } from "../wasm/runtime.js";
import type { Enums, LoadedField, SchemaDescription } from "./fields.js";
import { createReaders } from "./reader.js";
import { createWriters } from "./writer.js";

export interface Schema {
  /** Takes a full name, or its last parts if only one type ends with them. */
  messageType(this: void, name: string): MessageType;
  /** The types of the given files, followed by those that they import. */
  readonly messageTypes: readonly MessageType[];
  /** Lists the types of this schema as which `bytes` parse, best first. */
  guessMessageTypes(this: void, bytes: BytesInit): MessageGuess[];
}

const MAX_SUGGESTIONS = 3;

/** WebAssembly keeps a schema's types for good, so one that is loaded again is reused. */
const loaded: { descriptorSet: Uint8Array; schema: Schema }[] = [];

/** Registers the schemas again after a trap. In the same order, their types get the same indexes. */
export function restoreTypes(): void {
  for (const { descriptorSet } of loaded) registerTypes(descriptorSet);
}

export function defineSchema(descriptorSet: Uint8Array): Schema {
  const isSame = (other: Uint8Array) =>
    other.length === descriptorSet.length && other.every((byte, index) => byte === descriptorSet[index]);
  const known = loaded.find((other) => isSame(other.descriptorSet));
  if (known) return known.schema;

  const description = callWasm(() => registerTypes(descriptorSet) as SchemaDescription);
  const { firstIndex, messages } = description;
  const enums: Enums = new Map(description.enums.map(([name, values]) => [name, Object.fromEntries(values)]));
  const [readerOf, writers] = [createReaders(new Map(messages), enums), createWriters(description, enums)];
  const types = new Map<string, MessageType>();
  for (const [at, [name, fields]] of messages.entries()) {
    const descriptors = fields.map((field) =>
      freezeField(describe(field), () => types.get(field.typeName!)?.descriptor),
    );
    const type: MessageType = createMessageType(firstIndex + at, name, readerOf(name), writers.get(name)!, descriptors);
    types.set(name, Object.freeze(Object.defineProperty(type, DESCRIPTOR_SET, { value: descriptorSet })));
  }
  const schema = Object.freeze<Schema>({
    messageType: (name) => findType(types, name),
    messageTypes: Object.freeze([...types.values()]),
    guessMessageTypes: (bytes) => rankTypes(bytes, firstIndex, types.size),
  });
  loaded.push({ descriptorSet, schema });
  return schema;
}

function describe({ name, jsonName, number, type, repeated, ...field }: LoadedField): FieldDescriptor {
  const { typeName, keyType, oneof, group, default: fallback } = field;
  return {
    ...{ name, jsonName, number, type, repeated },
    ...(typeName && { typeName }),
    ...(keyType && { map: true }),
    ...(keyType && keyType !== "string" && { keyType }),
    ...(oneof && { oneof }),
    ...(group && { group }),
    ...(fallback !== undefined && { default: fallback }),
  };
}

function findType(types: Map<string, MessageType>, name: string): MessageType {
  if (typeof name !== "string") throw invalidArgument(`expected the name of a type, got ${show(name)}`);
  const wanted = name.replace(/^\./, "");
  const names = [...types.keys()];
  const matches = types.has(wanted) ? [wanted] : names.filter((other) => other.endsWith(`.${wanted}`));
  if (matches.length === 1) return types.get(matches[0])!;
  if (matches.length > 1) {
    const details = { reason: "ambiguous-type", choices: matches } as const;
    throw invalidArgument(`${show(name)} could be ${matches.join(" or ")}. Give the full name`, undefined, details);
  }
  const choices = closestNames(wanted, names);
  const advice = choices.length > 0 ? `Did you mean ${choices.join(" or ")}?` : "The schema declares none";
  throw invalidArgument(`there is no message type ${show(name)}. ${advice}`, undefined, { choices });
}

/** Each name is compared by as many of its last parts as `wanted` has. */
function closestNames(wanted: string, names: string[]): string[] {
  const ending = (name: string) => name.toLowerCase().split(".").slice(-wanted.split(".").length).join(".");
  const [remaining, found] = [[...names], [] as string[]];
  while (remaining.length > 0 && found.length < MAX_SUGGESTIONS) {
    const endings = remaining.map(ending);
    found.push(...remaining.splice(endings.indexOf(closest(ending(wanted), endings)), 1));
  }
  return found;
}
