// Compiles `.proto` text or a descriptor set.
import { concatenate } from "../arrays.js";
import { invalidArgument } from "../errors.js";
import { compileSchema } from "../generated/schema.js";
import type { BytesInit } from "../messages/types.js";
import { classOf, viewOfBytes } from "../type-checks.js";
import { callWasm } from "../wasm/runtime.js";
import { type Schema, defineSchema } from "./define.js";
import { type ProtoFile, type SchemaFiles, checkSchemaSize, resolveImports } from "./imports.js";

/** File names with their `.proto` text, an encoded `FileDescriptorSet`, or in Node the paths of either. */
export type SchemaSource = ReadonlyMap<string, string> | BytesInit | string | readonly string[];

export interface SchemaOptions {
  /** The folders in which imports are looked for, as with protoc's `--proto_path`. */
  includes?: readonly string[];
}

type PathReader = (paths: readonly string[], includes: readonly string[]) => Promise<SchemaFiles>;

let readPaths: PathReader | undefined;

/** Node's entry point calls this to add paths. */
export function provideSchemaFiles(reader: PathReader): void {
  readPaths = reader;
}

/**
 * Makes message types from `.proto` files or a descriptor set. Imports are looked for in `includes`, beside the given
 * files, and in the working directory. Google's well-known types and TensorFlow's messages need not be supplied.
 *
 * A group is a message under its name in lower case. A proto2 enum keeps a number that has no name, as in proto3. A
 * proto2 string that is not UTF-8 is a `Uint8Array`, which is encoded unchanged, and which ProtoJSON and plain JSON
 * refuse.
 *
 * A schema may have 16 MiB, and is freed once nothing refers to it or to its types. No two fields of a message may have
 * the same JSON name.
 *
 * @example
 * const schema = await loadSchema(new Map([["a.proto", 'syntax = "proto3"; message Point { int32 x = 1; }']]));
 * const bytes = schema.messageType("Point").encode({ x: 1 });
 */
export async function loadSchema(source: SchemaSource, options?: SchemaOptions): Promise<Schema> {
  const { includes = [], ...others } = options ?? {};
  for (const key of Object.keys(others)) throw invalidArgument("is not an option. The only one is includes", key);
  if (!isStrings(includes)) throw invalidArgument("must be an array of folders", "includes");
  const files = await filesOf(source, includes);
  if (files.roots.length + files.descriptorSets.length === 0) throw invalidArgument("has no files", "source");
  const descriptorSets = concatenate([new Uint8Array(0), ...files.descriptorSets]);
  checkSchemaSize(descriptorSets.length);
  const sources = await resolveImports(files);
  return defineSchema(callWasm(() => compileSchema(sources, descriptorSets)));
}

function isStrings(value: unknown): value is readonly string[] {
  return Array.isArray(value) && value.every((item) => typeof item === "string");
}

function filesOf(source: unknown, includes: readonly string[]): SchemaFiles | Promise<SchemaFiles> {
  const bytes = viewOfBytes(source);
  if (bytes) return { ...filesInMap(new Map(), includes), descriptorSets: [bytes] };
  if (classOf(source) === "Map") return filesInMap(source as Map<unknown, unknown>, includes);
  const paths = [source].flat() as string[];
  if (readPaths && isStrings(paths) && !paths.some((path) => /[\n{]/.test(path))) return readPaths(paths, includes);
  const expected = "a Map from file names to .proto text, the bytes of a FileDescriptorSet, or in Node some paths";
  throw invalidArgument(`must be ${expected}`, "source");
}

function filesInMap(texts: Map<unknown, unknown>, includes: readonly string[]): SchemaFiles {
  const files = new Map<string, ProtoFile>();
  for (const [path, text] of texts) {
    if (typeof path !== "string" || typeof text !== "string") {
      throw invalidArgument("must map file names to strings of .proto text", "source");
    }
    files.set(path, { path, text: text.replace(/^\ufeff/, "") });
  }
  const prefixes = [...includes.map((folder) => folder.replace(/\/*$/, "/")), ""];
  return {
    roots: [...files.values()],
    descriptorSets: [],
    find: (name) => prefixes.map((prefix) => files.get(prefix + name)).find(Boolean),
    missingAdvice: "Add that file to the Map, or its folder to `includes`",
  };
}
