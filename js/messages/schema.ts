// What the generated code has defined, by full name. Types refer to one another, so they are looked up on first use.
import type { MessageDescriptor } from "./types.js";

export interface MessageSchema extends MessageDescriptor {
  /** The type's number in WebAssembly. */
  readonly index: number;
}

export const messageSchemas = new Map<string, MessageSchema>();
export const enumSchemas = new Map<string, Readonly<Record<string, number>>>();

/** How many levels of messages may lie below the root, as in Google's parser. A map's entry is a level. */
export const MAX_DEPTH = 100;

export function shortName(typeName: string): string {
  return typeName.replace(/^([a-z][^.]*\.)+/, "").replaceAll(".", "_");
}
