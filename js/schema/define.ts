// Makes the public objects of a compiled schema's types.
import { closest } from "fastest-levenshtein";
import { invalidArgument } from "../errors.js";
import { registerTypes, unregisterTypes } from "../generated/schema.js";
import { createMessageType, freezeField } from "../messages/define.js";
import { type MessageGuess, rankTypes } from "../messages/guess.js";
import { DESCRIPTOR_SET, messageDescriptors } from "../messages/schema.js";
import type { BytesInit, FieldDescriptor, MessageDescriptor, MessageType } from "../messages/types.js";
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

/** A schema whose types are in WebAssembly's memory. */
interface Registration {
  descriptorSet: Uint8Array;
  firstIndex: number;
  count: number;
  schema: WeakRef<Schema>;
}

const registrations = new Set<Registration>();

/** Each method of a type holds its reader or its writer. Those hold the schema here, so that it is not freed. */
const owners = new WeakMap<object, Schema>();

const unreachableSchemas = new FinalizationRegistry<Registration>((registration) => {
  const { firstIndex, count } = registration;
  registrations.delete(registration);
  for (let index = firstIndex; index < firstIndex + count; index++) Reflect.deleteProperty(messageDescriptors, index);
  if (count > 0) callWasm(() => unregisterTypes(firstIndex));
});

/** Registers the schemas again after a trap. */
export function restoreTypes(): void {
  for (const { descriptorSet, firstIndex } of registrations) registerTypes(descriptorSet, firstIndex);
}

/** A schema that is loaded again while it is in use is reused. */
export function defineSchema(descriptorSet: Uint8Array): Schema {
  const isSame = (other: Uint8Array) =>
    other.length === descriptorSet.length && other.every((byte, index) => byte === descriptorSet[index]);
  for (const other of registrations) {
    const known = isSame(other.descriptorSet) && other.schema.deref();
    if (known) return known;
  }
  const description = callWasm(() => registerTypes(descriptorSet) as SchemaDescription);
  const schema = createSchema(description, descriptorSet);
  const { firstIndex, messages } = description;
  const registration = { descriptorSet, firstIndex, count: messages.length, schema: new WeakRef(schema) };
  registrations.add(registration);
  unreachableSchemas.register(schema, registration);
  return schema;
}

function createSchema(description: SchemaDescription, descriptorSet: Uint8Array): Schema {
  const { firstIndex, messages } = description;
  const enums: Enums = new Map(description.enums.map(([name, values]) => [name, Object.fromEntries(values)]));
  const [readerOf, writers] = [createReaders(new Map(messages), enums), createWriters(description, enums)];
  const types = new Map<string, MessageType>();
  const descriptors = new Map<string, MessageDescriptor>();
  const schema = {
    messageType: (name: string) => findType(types, name),
    messageTypes: [] as MessageType[],
    guessMessageTypes: (bytes: BytesInit) => rankTypes(bytes, firstIndex, types.size),
  };
  for (const [at, [name, fields]] of messages.entries()) {
    const [read, write] = [readerOf(name), writers.get(name)!];
    owners.set(read, schema).set(write, schema);
    const type: MessageType = createMessageType(firstIndex + at, name, read, write, describeAll(fields, descriptors));
    types.set(name, Object.freeze(Object.defineProperty(type, DESCRIPTOR_SET, { value: descriptorSet })));
    descriptors.set(name, type.descriptor);
    schema.messageTypes.push(type);
  }
  Object.freeze(schema.messageTypes);
  return Object.freeze(schema);
}

/** `messageDescriptors` holds the result, so its getters are made here, where they cannot capture the schema. */
function describeAll(fields: LoadedField[], descriptors: Map<string, MessageDescriptor>): FieldDescriptor[] {
  return fields.map((field) => freezeField(describe(field), () => descriptors.get(field.typeName!)));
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
