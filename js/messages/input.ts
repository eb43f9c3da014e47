// The parts of an input object that hold others: messages, oneofs, lists and maps. The generated writers call these.
import { END_OF_MESSAGE } from "../generated/tables.js";
import { TfDataError } from "../errors.js";
import { checkUnknownFields } from "../generated/core.js";
import { classOf } from "../type-checks.js";
import { exchange } from "./calls.js";
import { ValidationError, TooDeep, expected, from, show } from "./validation-error.js";
import { MAX_DEPTH, messageDescriptors, shortName } from "./schema.js";
import { type Write, asBytes, bool, content, int32, plainInt32s, string, word } from "./buffer-writer.js";

const UNKNOWN_FIELDS = 1 << 29;

export function deeper(depth: number): number {
  if (depth >= MAX_DEPTH) throw new TooDeep();
  return depth + 1;
}

/** Starts a field, if it has a value. */
export function begin(number: number, value: unknown): boolean {
  if (value === undefined || value === null) return false;
  word(number);
  return true;
}

export function end(): void {
  word(END_OF_MESSAGE);
}

export function fromProperty(thrown: unknown, message: unknown, key: string): unknown {
  return from(thrown, message as object, `.${key}`);
}

function namesOf(type: number): string[] {
  return messageDescriptors[type].fields.map(({ jsonName }) => jsonName);
}

function nameOf(type: number): string {
  return shortName(messageDescriptors[type].typeName);
}

/** An instance of a class may keep its fields in getters, which no loop over its keys would find. */
export function fieldsOf(value: unknown, type: number): object {
  if (classOf(value) !== "Object") throw expected(`an object with the fields of ${nameOf(type)}`, value);
  const object = value as Record<string, unknown>;
  return Object.fromEntries([...Object.keys(object), ...namesOf(type), "$unknown"].map((key) => [key, object[key]]));
}

export function otherKey(key: string, value: unknown, type: number, depth: number): void {
  if (key !== "$unknown") throw misspelt(key, type);
  if (begin(UNKNOWN_FIELDS, value)) content(checkedUnknown(asBytes(value), type, depth));
}

function misspelt(key: string, type: number): ValidationError {
  const loosely = (name: string) => name.replaceAll("_", "").toLowerCase();
  const names = namesOf(type);
  const meant = names.find((name) => loosely(name) === loosely(key));
  const advice = meant ? `Did you mean ${meant}?` : `It has ${names.join(", ") || "none"}`;
  return new ValidationError(`${nameOf(type)} has no such field. ${advice}`);
}

/** They are written as they are, so they must be whole fields. */
function checkedUnknown(bytes: Uint8Array, type: number, depth: number): Uint8Array {
  try {
    const check = (length: number) => checkUnknownFields(length, type, depth);
    return exchange(bytes, check, () => bytes);
  } catch (thrown) {
    const isTheirFault = thrown instanceof TfDataError && thrown.code !== "internal";
    throw isTheirFault ? new ValidationError(thrown.message) : thrown;
  }
}

export function only(member: string, rival: string | undefined, oneof: string): string {
  if (rival !== undefined) throw new ValidationError(`${rival} is set too, and the oneof ${oneof} takes only one`);
  return member;
}

function typedItems(value: unknown): ArrayLike<unknown> {
  if (!ArrayBuffer.isView(value) || !("length" in value)) throw expected("an array", value);
  return value as unknown as ArrayLike<unknown>;
}

export function list(value: unknown, write: Write, depth: number): void {
  const items = Array.isArray(value) ? value : typedItems(value);
  const { length } = items;
  word(length);
  let index = 0;
  try {
    for (; index < length; index++) write(items[index], depth);
  } catch (thrown) {
    throw from(thrown, items, `[${index}]`);
  }
}

export function int32List(value: unknown): void {
  if (!Array.isArray(value) || !plainInt32s(value)) list(value, int32, 0);
}

/** A typed array can hold bools only as a tensor does, as 0 and 1. */
export function boolList(value: unknown): void {
  list(value, Array.isArray(value) ? bool : (item) => bool(item === 0 || item === 1 ? item === 1 : item), 0);
}

export function entriesOf(value: unknown): [unknown, unknown][] {
  const kind = value?.constructor === Object ? "Object" : classOf(value);
  if (kind !== "Object" && kind !== "Map") throw expected("an object or a Map", value);
  return kind === "Map" ? [...(value as Map<unknown, unknown>)] : Object.entries(value as object);
}

export function map(value: unknown, write: Write, depth: number, entries = entriesOf(value), writeKey = string): void {
  word(entries.length);
  for (const [key, item] of entries) {
    try {
      writeKey(key);
      write(item, deeper(depth));
    } catch (thrown) {
      throw from(thrown, value as object, `[${show(key)}]`);
    }
  }
}
