// The types that have been defined, for the code that reads and writes them.
import type { MessageDescriptor } from "./types.js";

/** By the type's number in WebAssembly. */
export const messageDescriptors: MessageDescriptor[] = [];
/** By full name. */
export const enumSchemas = new Map<string, Readonly<Record<string, number>>>();

/** How many levels of messages may lie below the root, as in Google's parser. A map's entry is a level. */
export const MAX_DEPTH = 100;

/** A loaded type has its encoded `FileDescriptorSet` under this key, for the entry point that converts text. */
export const DESCRIPTOR_SET = Symbol.for("tfdata-wasm.descriptorSet");

export function shortName(typeName: string): string {
  return typeName.replace(/^([a-z][^.]*\.)+/, "").replaceAll(".", "_");
}
