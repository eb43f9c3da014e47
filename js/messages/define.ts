// Makes the public object of a message type from what the generator knows of it.
import { checkDelimitedSize, decodeMessage } from "../generated/core.js";
import { viewOfBytes } from "../type-checks.js";
import { wasmBytes } from "../wasm/runtime.js";
import { type Decoder, bytesArgument, exchange } from "./calls.js";
import { decodeAll, decodeAt, decodeStream, withLength } from "./delimited.js";
import { enumSchemas, messageDescriptors } from "./schema.js";
import { copyOut, uint32 } from "./buffer-reader.js";
import { type Write, encodeWith } from "./buffer-writer.js";
import type { FieldDescriptor, FieldType, MessageDescriptor, MessageType } from "./types.js";

type FieldRow = [
  number: number,
  name: string,
  jsonName: string,
  type: FieldType,
  typeName?: string,
  label?: "repeated" | "map" | `oneof ${string}`,
];

function describe([number, name, jsonName, type, typeName, label]: FieldRow): FieldDescriptor {
  const field: { -readonly [Key in keyof FieldDescriptor]: FieldDescriptor[Key] } = {
    name,
    jsonName,
    number,
    type,
    repeated: label === "repeated",
  };
  if (typeName) field.typeName = typeName;
  if (label === "map") field.map = true;
  if (label?.startsWith("oneof ")) field.oneof = label.slice("oneof ".length);
  let nested: MessageDescriptor | undefined;
  return freezeField(field, () => (nested ??= messageDescriptors.find((other) => other.typeName === typeName)));
}

/** Adds the property `message`. It is a getter, because types can refer to each other in a circle. */
export function freezeField(field: FieldDescriptor, get: () => MessageDescriptor | undefined): FieldDescriptor {
  return Object.freeze(field.type === "message" ? Object.defineProperty(field, "message", { get }) : field);
}

export function defineEnum<const Numbers extends Record<string, number>>(typeName: string, numbers: Numbers): Numbers {
  enumSchemas.set(typeName, numbers);
  return Object.freeze(numbers);
}

export function defineMessage<Message, Init>(
  index: number,
  typeName: string,
  read: () => Message,
  write: Write,
  rows: FieldRow[],
): MessageType<Message, Init> {
  return Object.freeze(createMessageType(index, typeName, read, write, rows.map(describe)));
}

export function createMessageType<Message, Init>(
  index: number,
  typeName: string,
  read: () => Message,
  write: Write,
  fields: readonly FieldDescriptor[],
): MessageType<Message, Init> {
  const fieldNumbers: Record<string, number> = {};
  for (const { jsonName, number } of fields) fieldNumbers[jsonName] = number;
  const descriptor = (messageDescriptors[index] = Object.freeze({ typeName, fields: Object.freeze(fields) }));

  const decode: Decoder<Message> = (bytes, start) => exchange(bytes, decodeMessage, read, index, start);
  const encode = (init: unknown) => encodeWith(index, write, init, encodingAsCopy);
  const withEncoding = <Result>(init: unknown, use: (view: Uint8Array) => Result) =>
    encodeWith(index, write, init, () => use(encodingAsView()));

  return {
    typeName,
    fieldNumbers: Object.freeze(fieldNumbers) as Record<keyof Message, number>,
    descriptor,
    decode: (bytes) => decode(bytesArgument(bytes)),
    encode,
    encodedLength: (init) => withEncoding(init, ({ length }) => length),
    encodeDelimited: (init) => withEncoding(init, withLength),
    decodeDelimited: (bytes) => decodeAt(decode, bytesArgument(bytes), 0),
    decodeAllDelimited(input) {
      const bytes = bytesArgument(input);
      exchange(bytes, checkDelimitedSize, () => undefined, index);
      return decodeAll(decode, bytes);
    },
    decodeStream: (stream) => decodeStream(decode, stream),
    create: (init) => decode(encode(init ?? {})),
    clone: (message) => decode(encode(message)),
    merge: (a, b) => merge(decode, encode(a), viewOfBytes(b) ?? encode(b)),
    equals(a, b) {
      const first = encode(a);
      return withEncoding(b, (second) => sameBytes(first, second));
    },
    hash: (message) => withEncoding(message, fnv1a),
  };
}

function encodingAsCopy(): Uint8Array<ArrayBuffer> {
  return copyOut(uint32(), uint32());
}

function encodingAsView(): Uint8Array {
  const address = uint32();
  return wasmBytes().subarray(address, address + uint32());
}

/** Protobuf defines a merge as the reading of one encoding after the other. */
function merge<Message>(decode: Decoder<Message>, first: Uint8Array, second: Uint8Array): Message {
  const both = new Uint8Array(first.length + second.length);
  both.set(first);
  both.set(second, first.length);
  try {
    return decode(both);
  } catch (thrown) {
    // Only the user's bytes can be broken, and the place must be one in those.
    decode(second);
    throw thrown;
  }
}

function sameBytes(a: Uint8Array, b: Uint8Array): boolean {
  return a.length === b.length && a.every((byte, index) => byte === b[index]);
}

function fnv1a(bytes: Uint8Array): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < bytes.length; index++) hash = Math.imul(hash ^ bytes[index], 0x01000193);
  return hash >>> 0;
}
