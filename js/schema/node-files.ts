// Reads a schema's files from disk.
import fs from "node:fs/promises";
import path from "node:path";
import { invalidArgument, ioError } from "../errors.js";
import { redactUrls } from "../io/redact.js";
import { type ProtoFile, type SchemaFiles, checkSchemaSize } from "./imports.js";

/** Text has no control characters but white space, while a descriptor set always has the tag of a name or a number. */
const isBinary = (bytes: Uint8Array): boolean => bytes.some((byte) => byte < 0x09 || (byte > 0x0d && byte < 0x20));

/** Imports are looked for in `includes`, then beside the given files, and then in the working directory. */
export async function filesAtPaths(paths: readonly string[], includes: readonly string[]): Promise<SchemaFiles> {
  /** By real path, since one file can be reached in several ways. */
  const texts = new Map<string, ProtoFile>();

  async function read(given: string): Promise<ProtoFile | Uint8Array> {
    try {
      if (given.includes("://"))
        throw invalidArgument(`${redactUrls(given)}: a schema is read from disk. Download it first`);
      const real = await fs.realpath(given);
      if (texts.has(real)) return texts.get(real)!;
      const stats = await fs.stat(real);
      if (stats.isDirectory()) throw invalidArgument(`${given} is a folder. Name the .proto files in it`);
      checkSchemaSize(stats.size);
      const bytes = await fs.readFile(given);
      if (!given.endsWith(".proto") && isBinary(bytes)) return bytes;
      texts.set(real, { path: given, text: new TextDecoder().decode(bytes) });
      return texts.get(real)!;
    } catch (thrown) {
      throw ioError(thrown, given);
    }
  }

  const descriptorSets: Uint8Array[] = [];
  for (const given of paths) {
    const content = await read(given);
    if (content instanceof Uint8Array) descriptorSets.push(content);
  }
  const folders = [...includes, ...paths.map((given) => path.dirname(given)), "."];
  return {
    roots: [...texts.values()],
    descriptorSets,
    async find(name) {
      // As with protoc, an import cannot name a file outside the folders.
      if (path.isAbsolute(name) || name.split(/[/\\]/).includes("..")) return undefined;
      for (const candidate of folders.map((folder) => path.join(folder, name))) {
        const content = (await fs.stat(candidate).catch(() => undefined))?.isFile() && (await read(candidate));
        if (content && !(content instanceof Uint8Array)) return content;
      }
      return undefined;
    },
    missingAdvice: "Add the folder that holds it to `includes`",
  };
}
