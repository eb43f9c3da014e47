// The .proto files that the person has given. They stay in memory, and apply to whatever is opened, until removed.
import type { Input } from "../worker/input.js";
import { fromFileList } from "./inputs.js";

/** A folder of schemas often has documents and build files too. A file of class names belongs to its dataset. */
const BESIDE_SCHEMAS = /(?<!\.labels)\.txt$|\.(proto|md|py|bazel|bzl|cc|h)$|(^|\/)(BUILD|LICENSE|\.[^/]*)$/;

const protos = new Map<string, Blob>();

export const givenProtos = () => Array.from(protos, ([path, content]) => ({ path, content }));

export const removeProtos = (): void => protos.clear();

/** Keeps the .proto files of an input. Returns the rest of it, or `undefined` if it has no data beside them. */
export function takeProtos(input: Input): Input | undefined {
  // A distributed snapshot has a binary file with this extension.
  if (input.files.some(({ path }) => /(^|\/)dataset_def\.proto$/.test(path))) return input;
  const found = input.files.filter(({ path }) => path.endsWith(".proto"));
  if (found.length === 0) return input;
  for (const { path, content } of found) protos.set(path, content as Blob);
  const data = input.files.filter(({ path }) => !BESIDE_SCHEMAS.test(path));
  return data.length > 0 ? fromFileList(data) : undefined;
}
