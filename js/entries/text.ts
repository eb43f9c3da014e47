// The entry point for protobuf's text format and ProtoJSON. It has its own WebAssembly module, and exchanges
// encoded messages with the main entry's message types.
import { TfDataError, invalidArgument } from "../errors.js";
import { embeddedModule } from "../generated/text-bytes.js";
import * as wasm from "../generated/text.js";
import { show } from "../messages/validation-error.js";
import { DESCRIPTOR_SET } from "../messages/schema.js";
import type { MessageDescriptor, MessageType } from "../messages/types.js";
import { type JsonObject, inOrderOf, stringify } from "../text/json.js";
import { Instance } from "../wasm/instance.js";

export type { JsonObject, JsonValue } from "../text/json.js";

const instance = new Instance({ initSync: wasm.initSync, reset: wasm.__wbg_reset_state }, embeddedModule);

/** A message in protobuf's text format. Unknown fields are left out, since no parser reads them back. */
export function toText<Message, Init>(type: MessageType<Message, Init>, message: NoInfer<Init>): string {
  const bytes = type.encode(knownPart(type, message));
  return instance.call(() => wasm.bytesToText(type.typeName, descriptorSetOf(type), bytes));
}

/**
 * Reads protobuf's text format, as in a `.pbtxt` file. An error gives the line and column.
 *
 * Text and JSON may have 4 million values, 250,000 messages and 256 MiB.
 *
 * @example
 * const spec = fromText(TensorSpecProto, 'name: "image" dtype: DT_UINT8');
 */
export function fromText<Message, Init>(type: MessageType<Message, Init>, text: string): Message {
  checkType(type);
  if (typeof text !== "string") throw invalidArgument(`expected the text as a string, got ${show(text)}`);
  return parse(type, text, wasm.textToBytes);
}

/**
 * A message as ProtoJSON, ready for `JSON.stringify`. The format has no place for unknown fields.
 *
 * It may hold -0, which `JSON.stringify` writes as 0.
 */
export function toJson<Message, Init>(type: MessageType<Message, Init>, message: NoInfer<Init>): JsonObject {
  const known = knownPart(type, message);
  checkStringsAreText(known as Record<string, unknown>, type.descriptor, "");
  const bytes = type.encode(known);
  return inOrderOf(
    known,
    JSON.parse(instance.call(() => wasm.bytesToJson(type.typeName, descriptorSetOf(type), bytes))),
  ) as JsonObject;
}

export interface FromJsonOptions {
  /** Skips the fields and the enum names that the type lacks, as in JSON from a newer schema. */
  ignoreUnknownFields?: boolean;
}

/** Reads ProtoJSON: a value from `JSON.parse`, or the text itself, which keeps large integers exact. */
export function fromJson<Message, Init>(
  type: MessageType<Message, Init>,
  json: unknown,
  options?: FromJsonOptions,
): Message {
  checkType(type);
  const toBytes: typeof wasm.textToBytes = (...args) => wasm.jsonToBytes(...args, !!options?.ignoreUnknownFields);
  if (typeof json === "string") return parse(type, json, toBytes);
  try {
    return parse(type, stringify(json), toBytes);
  } catch (thrown) {
    // Only text can be malformed. A value that does not fit the type is an invalid argument.
    const isMalformed = thrown instanceof TfDataError && thrown.code === "malformed";
    throw isMalformed ? new TfDataError("invalid-argument", thrown.message, { field: thrown.field }) : thrown;
  }
}

/** It is empty for a built-in type. */
function descriptorSetOf(type: object): Uint8Array {
  return (type as { [DESCRIPTOR_SET]?: Uint8Array })[DESCRIPTOR_SET] ?? new Uint8Array(0);
}

function checkType(type: { typeName?: unknown } | undefined): void {
  if (typeof type?.typeName !== "string") {
    throw invalidArgument(`expected a message type first, such as TensorSpecProto, got ${show(type)}`);
  }
}

function parse<Message, Init>(type: MessageType<Message, Init>, source: string, toBytes: typeof wasm.textToBytes) {
  if (!source.isWellFormed()) {
    const lines = source.slice(0, source.search(/\p{Surrogate}/u)).split("\n");
    const place = `line ${lines.length}, column ${[...lines.at(-1)!].length + 1}`;
    throw new TfDataError("malformed", `${place}: a lone surrogate, which UTF-8 cannot hold`);
  }
  return type.decode(instance.call(() => toBytes(type.typeName, descriptorSetOf(type), source)));
}

/** Returns a checked copy of a message without its unknown fields, which prost-reflect could reject. */
function knownPart<Message, Init>(type: MessageType<Message, Init>, init: Init): Init {
  checkType(type);
  const bytes = type.encode(init);
  // A copy of a message that is too large would double the memory that it takes, so it is measured first.
  const { messages, values, contentLength } = measure(init as object);
  instance.call(() => wasm.checkMessageSize(messages, values, contentLength));
  const message = type.decode(bytes);
  dropUnknownFields(message as Record<string, unknown>, type.descriptor);
  return message as unknown as Init;
}

function dropUnknownFields(message: Record<string, unknown>, { fields }: MessageDescriptor): void {
  delete message.$unknown;
  for (const { jsonName, message: nested, repeated, map } of fields) {
    if (!nested || !Object.hasOwn(message, jsonName)) continue;
    const items = repeated || map ? Object.values(message[jsonName] as object) : [message[jsonName]];
    for (const item of items) dropUnknownFields(item as Record<string, unknown>, nested);
  }
}

/** A proto2 string that is not valid UTF-8 is decoded as bytes, which ProtoJSON cannot express in such a field. */
function checkStringsAreText(message: Record<string, unknown>, { fields }: MessageDescriptor, prefix: string): void {
  for (const { jsonName, type, message: nested, repeated, map } of fields) {
    if ((!nested && type !== "string") || !Object.hasOwn(message, jsonName)) continue;
    const value = message[jsonName];
    for (const [key, item] of repeated || map ? Object.entries(value as object) : [["", value] as const]) {
      const path = prefix + jsonName + (repeated ? `[${key}]` : map ? `[${show(key)}]` : "");
      if (nested) checkStringsAreText(item as Record<string, unknown>, nested, `${path}.`);
      else if (typeof item !== "string") {
        throw invalidArgument("is not valid UTF-8, which ProtoJSON requires. Use the text or the binary format", path);
      }
    }
  }
}

/** `contentLength` is the total length of the strings and bytes. Fields that are zero or empty are not counted. */
function measure(root: object) {
  const size = { messages: -1, values: 0, contentLength: 0 };
  function visit(value: unknown, isListItem: boolean): void {
    if (typeof value === "string" || value instanceof Uint8Array) {
      size.contentLength += value.length;
      if (isListItem || value.length > 0) size.values++;
    } else if (ArrayBuffer.isView(value)) {
      size.values += (value as Int8Array).length ?? 0;
    } else if (typeof value !== "object" || value === null) {
      if (isListItem || value) size.values++;
    } else if (Array.isArray(value)) {
      for (const item of value) visit(item, true);
    } else {
      size.messages++;
      for (const field of value instanceof Map ? value.values() : Object.values(value)) visit(field, false);
    }
  }
  visit(root, false);
  return size;
}
