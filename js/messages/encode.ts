// Walks an input object by its descriptor, onto a tape that WebAssembly encodes.
import { TfDataError } from "../errors.js";
import { checkUnknownFields, encodeMessage } from "../generated/core.js";
import { classOf } from "../sources/memory.js";
import { exchange } from "./crossing.js";
import { Refusal, TooDeep, expected, from, show } from "./refusal.js";
import { MAX_DEPTH, type MessageSchema, messageSchemas, shortName } from "./schema.js";
import { uint32 } from "./tape-reader.js";
import { type Write, asBytes, content, enumWriter, scalarWriters, string, withTape, word } from "./tape-writer.js";
import type { FieldDescriptor } from "./types.js";

/** `depth` is that of the message that holds the value. */
type WriteAt = (value: unknown, depth: number) => void;

interface Property {
  number: number;
  oneof?: string;
  write: WriteAt;
}

/** As in `src/message`. */
const END_OF_MESSAGE = 0;
const UNKNOWN_FIELDS = 1 << 29;

/** Lends `use` the encoding of `init`, by its place in WebAssembly's memory. */
export type Encoder = <Result>(init: unknown, use: (address: number, length: number) => Result) => Result;

export function encoder(schema: MessageSchema): Encoder {
  const writeMessage = messageWriter(schema.typeName);
  const write: Write = (init) => writeMessage(init, -1);
  const call = (length: number) => encodeMessage(schema.index, length);
  return (init, use) => withTape(write, init, (tape) => exchange(tape, call, () => use(uint32(), uint32())));
}

const propertiesByType = new Map<string, Map<string, Property>>();

function propertiesOf(typeName: string): Map<string, Property> {
  let properties = propertiesByType.get(typeName);
  if (!properties) {
    const schema = messageSchemas.get(typeName)!;
    properties = new Map();
    for (const field of schema.fields) {
      properties.set(field.jsonName, { number: field.number, oneof: field.oneof, write: fieldWriter(field) });
    }
    properties.set("$unknown", { number: UNKNOWN_FIELDS, oneof: undefined, write: unknownWriter(schema) });
    propertiesByType.set(typeName, properties);
  }
  return properties;
}

function messageWriter(typeName: string): WriteAt {
  let properties: Map<string, Property> | undefined;
  return (value, outerDepth) => {
    if (outerDepth >= MAX_DEPTH) throw new TooDeep();
    properties ??= propertiesOf(typeName);
    const message = isPlain(value) ? value : toPlainObject(value, typeName, properties);
    let members: string[] | undefined;
    for (const key in message) {
      try {
        const property = properties.get(key);
        if (!property) throw misspelt(key, typeName, properties);
        const given = message[key];
        if (given === undefined || given === null) continue;
        if (property.oneof !== undefined) {
          if (members) checkOneof(members, property.oneof, properties).push(key);
          else members = [key];
        }
        word(property.number);
        property.write(given, outerDepth + 1);
      } catch (thrown) {
        throw from(thrown, value as object, `.${key}`);
      }
    }
    word(END_OF_MESSAGE);
  };
}

function isPlain(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value?.constructor === Object;
}

/** An instance of a class may keep its fields in getters, which no loop over its keys would find. */
function toPlainObject(value: unknown, typeName: string, properties: Map<string, Property>): Record<string, unknown> {
  if (classOf(value) !== "Object") throw expected(`an object with the fields of ${shortName(typeName)}`, value);
  const object = value as Record<string, unknown>;
  return Object.fromEntries([...Object.keys(object), ...properties.keys()].map((key) => [key, object[key]]));
}

function misspelt(key: string, typeName: string, properties: Map<string, Property>): Refusal {
  const loosely = (name: string) => name.replaceAll("_", "").toLowerCase();
  const names = [...properties.keys()].slice(0, -1);
  const meant = names.find((name) => loosely(name) === loosely(key));
  const advice = meant ? `Did you mean ${meant}?` : `It has ${names.join(", ") || "none"}`;
  return new Refusal(`${shortName(typeName)} has no such field. ${advice}`);
}

function checkOneof(members: string[], oneof: string, properties: Map<string, Property>): string[] {
  const rival = members.find((member) => properties.get(member)?.oneof === oneof);
  if (rival) throw new Refusal(`${rival} is set too, and the oneof ${oneof} takes only one`);
  return members;
}

function fieldWriter({ type, typeName = "", repeated, map }: FieldDescriptor): WriteAt {
  const item =
    type === "message" ? messageWriter(typeName) : type === "enum" ? enumWriter(typeName) : scalarWriters[type];
  return map ? mapWriter(item) : repeated ? listWriter(item, type === "bool") : item;
}

function listWriter(write: WriteAt, ofBools: boolean): WriteAt {
  return (value, depth) => {
    const items = Array.isArray(value) ? value : typedItems(value, ofBools);
    const { length } = items;
    word(length);
    let index = 0;
    try {
      for (; index < length; index++) write(items[index], depth);
    } catch (thrown) {
      throw from(thrown, items, `[${index}]`);
    }
  };
}

/** A typed array can hold bools only as a tensor does, as 0 and 1. */
function typedItems(value: unknown, ofBools: boolean): ArrayLike<unknown> {
  if (!ArrayBuffer.isView(value) || !("length" in value)) throw expected("an array", value);
  const items = value as unknown as ArrayLike<unknown>;
  return ofBools ? Array.from(items, (item) => (item === 0 || item === 1 ? item === 1 : item)) : items;
}

function mapWriter(write: WriteAt): WriteAt {
  return (value, depth) => {
    const kind = isPlain(value) ? "Object" : classOf(value);
    if (kind !== "Object" && kind !== "Map") throw expected("an object or a Map", value);
    const entries = kind === "Map" ? [...(value as Map<unknown, unknown>)] : Object.entries(value as object);
    word(entries.length);
    for (const [key, item] of entries) {
      try {
        string(key);
        write(item, depth + 1);
      } catch (thrown) {
        throw from(thrown, value as object, `[${show(key)}]`);
      }
    }
  };
}

/** They are written as they are, so they must be whole fields. */
function unknownWriter({ index }: MessageSchema): WriteAt {
  return (value, depth) => {
    const bytes = asBytes(value);
    try {
      exchange(
        bytes,
        (length) => checkUnknownFields(index, length, depth),
        () => {},
      );
    } catch (thrown) {
      throw thrown instanceof TfDataError && thrown.code !== "internal" ? new Refusal(thrown.message) : thrown;
    }
    content(bytes);
  };
}
