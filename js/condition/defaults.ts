// Gives an unset proto2 field the default that its type declares, as Google's getters do.
import type { AnyMessage, FieldDescriptor, MessageDescriptor } from "../messages/types.js";
import { getOwn } from "../objects.js";
import { dtypeOfField, fieldNamed } from "../values/flatten-message.js";

const CONTROL_CHARACTERS: Record<string, string | undefined> = {
  a: "\x07",
  b: "\b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
};

/** Returns a copy of the message in which the field at `path` is set, or else the message itself. */
export function withDefault(message: unknown, descriptor: MessageDescriptor | undefined, path: string): unknown {
  const [name, rest] = path.split(/\.(.*)/s);
  const field = fieldNamed(descriptor, name);
  if (!field) return message;
  const stored: unknown = message ? getOwn(message as AnyMessage, name) : undefined;
  let value = stored;
  if (rest === undefined) value ??= field.default === undefined ? stored : parseDefault(field, field.default);
  else if (field.map) {
    const entries = Object.entries(stored ?? {});
    const [key, item] = entries.find(([key]) => rest.startsWith(`${key}.`)) ?? [];
    const filled = key === undefined ? item : withDefault(item, field.message, rest.slice(key.length + 1));
    if (filled !== item) value = { ...(stored as object), [key!]: filled };
  } else if (field.repeated) {
    const items = field.message ? ((stored ?? []) as unknown[]) : [];
    const filled = items.map((item) => withDefault(item, field.message, rest));
    if (filled.some((item, index) => item !== items[index])) value = filled;
  } else value = withDefault(stored, field.message, rest);
  return value === stored ? message : { ...(message as object), [name]: value };
}

/** `text` is the `default_value` of a `FieldDescriptorProto`, in which bytes have C's escapes. */
function parseDefault(field: FieldDescriptor, text: string): unknown {
  if (field.type === "bytes") {
    const characters = text.replace(
      /\\(?:([0-7]{1,3})|x([\da-f]{1,2})|(.))/gis,
      (_, octal?: string, hex?: string, other?: string) =>
        other
          ? (CONTROL_CHARACTERS[other] ?? other)
          : String.fromCharCode(octal ? parseInt(octal, 8) : parseInt(hex!, 16)),
    );
    return Uint8Array.from(characters, (character) => character.charCodeAt(0));
  }
  const dtype = dtypeOfField(field);
  if (dtype === "string") return text;
  if (dtype === "bool") return text === "true";
  return dtype.endsWith("int64") ? BigInt(text) : Number(text.replace(/inf(inity)?/i, "Infinity"));
}
