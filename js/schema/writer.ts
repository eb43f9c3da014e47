// Checks a message of a loaded type, and puts its fields in the buffer that `crates/schema/src/encode.rs` reads.
import * as buffer from "../messages/buffer-writer.js";
import type { Write } from "../messages/buffer-writer.js";
import * as input from "../messages/input.js";
import type { FieldType } from "../messages/types.js";
import { expected } from "../messages/validation-error.js";
import { byCodePoint } from "../objects.js";
import { classOf } from "../type-checks.js";
import { type Enums, type LoadedField, type Scalar, type SchemaDescription, scalarOf } from "./fields.js";

const { int32, uint32, int64, uint64, float, double, bool, string, bytes } = buffer;
const SCALARS: Record<Scalar, Write> = { int32, uint32, int64, uint64, float, double, bool, string, bytes };

const stringOrBytes: Write = (value) => (classOf(value) === "Uint8Array" ? bytes(value) : string(value));

/** Returns the writer of each type, by its full name. */
export function createWriters({ firstIndex, messages }: SchemaDescription, enums: Enums): Map<string, Write> {
  const writers = new Map(messages.map(([name, fields], at) => [name, messageWriter(firstIndex + at, fields)]));

  function writerOf(type: FieldType, typeName = ""): Write {
    if (type === "message") return writers.get(typeName)!;
    return type === "enum" ? buffer.enumWriter(typeName, enums) : SCALARS[scalarOf(type)];
  }

  function messageWriter(index: number, fields: LoadedField[]): Write {
    let byKey: Map<string, { position: number; oneof?: string; write: Write }> | undefined;
    const positionOf = (key: string): number => byKey?.get(key)?.position ?? fields.length;
    return (given, outerDepth) => {
      byKey ??= new Map(
        fields.map((field, position) => [
          field.jsonName,
          { position, oneof: field.oneof, write: fieldWriter(field, position + 1) },
        ]),
      );
      const depth = input.deeper(outerDepth);
      const isPlain = given != null && Object.getPrototypeOf(given) === Object.prototype;
      const message = (isPlain ? given : input.fieldsOf(given, index)) as Record<string, unknown>;
      let members: Map<string, string> | undefined;
      for (const key of Object.keys(message).sort((a, b) => positionOf(a) - positionOf(b))) {
        const [field, value] = [byKey.get(key), message[key]];
        try {
          if (!field) input.otherKey(key, value, index, depth);
          else if (value !== undefined && value !== null) {
            const { oneof } = field;
            if (oneof) (members ??= new Map()).set(oneof, input.only(key, members?.get(oneof), oneof));
            field.write(value, depth);
          }
        } catch (thrown) {
          throw input.fromProperty(thrown, given, key);
        }
      }
      input.end();
    };
  }

  function fieldWriter(
    { type, typeName, repeated, keyType, hasPresence, isPacked, allowsInvalidUtf8 }: LoadedField,
    marker: number,
  ): Write {
    const write = allowsInvalidUtf8 ? stringOrBytes : writerOf(type, typeName);
    if (!repeated && !keyType && !hasPresence) return (value) => buffer.unlessDefault(marker, value, write);
    return (value, depth) => {
      buffer.word(marker);
      if (hasPresence) return write(value, depth);
      buffer.bool(isPacked);
      if (keyType) writeMap(value, keyType, write, depth);
      else if (type === "bool") input.boolList(value);
      else input.list(value, write, depth);
    };
  }

  return writers;
}

/** The entries are sorted by key, so that equal messages have the same encoding. */
function writeMap(map: unknown, keyType: FieldType, write: Write, depth: number): void {
  const entries = input.entriesOf(map).map(([key, value]): [unknown, unknown] => [parseKey(key, keyType), value]);
  entries.sort(([a], [b]) =>
    typeof a === "string" && typeof b === "string" ? byCodePoint(a, b) : (a as number) < (b as number) ? -1 : 1,
  );
  input.map(map, write, depth, entries, (key) => SCALARS[scalarOf(keyType)](key, depth));
}

/** The keys of an object are always strings. Those of a `Map` may already have the right type. */
function parseKey(key: unknown, keyType: FieldType): unknown {
  if (typeof key !== "string" || keyType === "string") return key;
  if (keyType === "bool" && /^(true|false)$/.test(key)) return key === "true";
  if (keyType !== "bool" && /^(0|-?[1-9]\d{0,30})$/.test(key)) return BigInt(key);
  throw expected(`a key of the type ${keyType}`, key);
}
