// Builds a message of a loaded type from the fields that `crates/schema/src/decode.rs` lists, by protobuf's rules for merging.
import { END_OF_MESSAGE } from "../generated/tables.js";
import * as buffer from "../messages/buffer-reader.js";
import type { AnyMessage, FieldType } from "../messages/types.js";
import { getOwn, setOwn } from "../objects.js";
import { concatenate } from "../arrays.js";
import { type Enums, type LoadedField, type Scalar, scalarOf } from "./fields.js";

/** Reads the values of one type. */
interface ValueReader {
  createDefault(this: void): unknown;
  /** A message is merged into the `earlier` value of its field. */
  read(this: void, earlier?: unknown): unknown;
  /** Is set for the types that can be packed. */
  readList?(this: void): unknown[];
}

const numbers = (read: () => unknown, zero: unknown, readList = () => buffer.list(read)): ValueReader => ({
  createDefault: () => zero,
  read,
  readList,
});

const SCALARS: Record<Scalar, ValueReader> = {
  int32: numbers(buffer.int32, 0, buffer.int32List),
  uint32: numbers(buffer.uint32, 0),
  int64: numbers(buffer.int64, 0n),
  uint64: numbers(buffer.uint64, 0n),
  float: numbers(buffer.float, 0, buffer.floatList),
  double: numbers(buffer.double, 0, buffer.doubleList),
  bool: numbers(buffer.bool, false),
  string: { createDefault: () => "", read: buffer.string },
  bytes: { createDefault: () => new Uint8Array(0), read: buffer.bytes },
};

const STRING_OR_BYTES: ValueReader = {
  createDefault: () => "",
  read: () => (buffer.bool() ? buffer.string() : buffer.bytes()),
};

/** The unknown fields of the messages in one call. They are joined at its end, so that each is copied only once. */
const unknownFields = new Map<AnyMessage, Uint8Array[]>();

/** Returns a function that gives the reader of a type. Readers are built when they are first needed. */
export function createReaders(fieldsByType: Map<string, LoadedField[]>, enums: Enums) {
  const messageReaders = new Map<string, ValueReader>();

  function readerOf(type: FieldType, typeName = ""): ValueReader {
    if (type === "enum") return numbers(buffer.enumReader(typeName, enums), Object.keys(enums.get(typeName)!)[0]);
    if (type !== "message") return SCALARS[scalarOf(type)];
    if (!messageReaders.has(typeName)) messageReaders.set(typeName, messageReader(fieldsByType.get(typeName)!));
    return messageReaders.get(typeName)!;
  }

  function messageReader(fields: LoadedField[]): ValueReader {
    let defaults: { key: string; create: () => unknown }[] | undefined;
    let mergers: ((message: AnyMessage) => void)[] | undefined;
    const defaultOf = ({ jsonName: key, repeated, keyType, type, typeName }: LoadedField) => ({
      key,
      create: repeated ? () => [] : keyType ? () => ({}) : readerOf(type, typeName).createDefault,
    });
    function createDefault(): AnyMessage {
      const message: AnyMessage = {};
      defaults ??= fields.filter(({ hasPresence }) => !hasPresence).map(defaultOf);
      for (const { key, create } of defaults) message[key] = create();
      return message;
    }
    function read(earlier?: unknown): AnyMessage {
      const message = (earlier as AnyMessage | undefined) ?? createDefault();
      mergers ??= [...fields.map((field) => merger(field, fields)), addUnknownField];
      for (let next; (next = buffer.int32()) !== END_OF_MESSAGE;) mergers[next - 1](message);
      return message;
    }
    return { createDefault, read };
  }

  /** Returns the function that adds one occurrence of a field to a message. */
  function merger(field: LoadedField, siblings: LoadedField[]): (message: AnyMessage) => void {
    const { jsonName: key, type, typeName, keyType, repeated, oneof } = field;
    const values = field.allowsInvalidUtf8 ? STRING_OR_BYTES : readerOf(type, typeName);
    const { read, readList } = values;
    if (keyType) return (message) => readEntry(message[key] as AnyMessage, readerOf(keyType), values);
    if (repeated && readList) return (message) => void (message[key] = append(message[key] as unknown[], readList()));
    if (repeated) return (message) => void (message[key] as unknown[]).push(read());
    const rivals = siblings.filter((other) => oneof && other.oneof === oneof && other !== field);
    if (rivals.length === 0 && type !== "message") return (message) => void (message[key] = read());
    return (message) => {
      for (const { jsonName } of rivals) if (jsonName in message) delete message[jsonName];
      message[key] = read(type === "message" ? getOwn(message, key) : undefined);
    };
  }

  return (typeName: string) => {
    const { read } = readerOf("message", typeName);
    return () => withUnknownFields(read);
  };
}

function withUnknownFields(read: ValueReader["read"]): AnyMessage {
  try {
    const root = read() as AnyMessage;
    if (unknownFields.size > 0) for (const [message, parts] of unknownFields) message.$unknown = concatenate(parts);
    return root;
  } finally {
    if (unknownFields.size > 0) unknownFields.clear();
  }
}

function append(list: unknown[], items: unknown[]): unknown[] {
  if (list.length === 0) return items;
  for (const item of items) list.push(item);
  return list;
}

/** An entry's own unknown fields are dropped, because a map has no place for them. */
function readEntry(map: AnyMessage, keys: ValueReader, values: ValueReader): void {
  let [key, value]: unknown[] = [keys.createDefault()];
  for (let next; (next = buffer.int32()) !== END_OF_MESSAGE;) {
    if (next === 1) key = keys.read();
    else if (next === 2) value = values.read(value);
    else buffer.bytes();
  }
  setOwn(map, String(key), value ?? values.createDefault());
}

function addUnknownField(message: AnyMessage): void {
  const parts = unknownFields.get(message);
  if (parts) parts.push(buffer.bytes());
  else unknownFields.set(message, [buffer.bytes()]);
}
