// Serializes a decoded message, so that the engine can take it as a row.
import { invalidArgument } from "../errors.js";
import type { FieldDescriptor, MessageDescriptor } from "../messages/types.js";
import { getOwn } from "../objects.js";
import { isBytes } from "./check.js";
import { dtypeOfField, fieldNamed } from "./flatten-message.js";
import type { ValueWriter } from "./value-writer.js";

/** Messages nest 100 deep, and each level may also have a list. */
const MAX_DEPTH = 202;

/** Without a descriptor, the dtypes follow from the values. */
export function writeMessage(out: ValueWriter, message: unknown, descriptor?: MessageDescriptor): void {
  writeItem(out, message, 0, descriptor);
}

function writeItem(
  out: ValueWriter,
  value: unknown,
  depth: number,
  descriptor?: MessageDescriptor,
  field?: FieldDescriptor,
): void {
  if (depth > MAX_DEPTH) throw invalidArgument("is nested too deeply, or contains itself", "message");
  if (value === undefined || typeof value === "function") out.missing();
  else if (field?.type === "enum" && typeof value === "number") out.unnamedEnum(value);
  else if (typeof value !== "object" || value === null || isBytes(value))
    out.plain(value, field?.jsonName ?? "", field && dtypeOfField(field));
  else if (Symbol.iterator in value) {
    const items = Array.isArray(value) ? (value as unknown[]) : Array.from(value as Iterable<unknown>);
    out.list("", items.length);
    for (const item of items) writeItem(out, item, depth + 1, descriptor, field);
  } else writeFields(out, value as Record<string, unknown>, depth, descriptor);
}

/** The fields that are not set are listed too, so that the columns keep the order of the type. */
function writeFields(out: ValueWriter, message: Record<string, unknown>, depth: number, type?: MessageDescriptor) {
  const others = Object.keys(message).filter((key) => !fieldNamed(type, key));
  out.struct("object", (type?.fields.length ?? 0) + others.length);
  for (const field of type?.fields ?? []) {
    const value = getOwn(message, field.jsonName);
    out.name(field.jsonName);
    if (!field.map || !value) {
      writeItem(out, value, depth + 1, field.message, field);
      continue;
    }
    const entries = Object.entries(value);
    out.struct("map", entries.length);
    for (const [key, item] of entries) {
      out.name(key);
      writeItem(out, item, depth + 1, field.message, field);
    }
  }
  for (const key of others) {
    out.name(key);
    writeItem(out, message[key], depth + 1);
  }
}
