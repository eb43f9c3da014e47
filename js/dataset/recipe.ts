// Records how a dataset was made, so that a worker thread can make the same one.
import type { Recipe, Step } from "../threads/messages.js";
import { workers } from "../threads/workers.js";
import type { OpenedSource } from "./opened-source.js";
import type { AnyOpenOptions } from "./options.js";

/** These concern only the thread that called `open()`. */
const NOT_SENT = { signal: undefined, onProgress: undefined, onColumns: undefined, onWait: undefined, jobs: undefined };

/** There is none without the option `jobs`, or if a worker would need something that exists only on this thread. */
export function recipeOf(given: unknown, options: AnyOpenOptions, opened: OpenedSource): Recipe | undefined {
  const paths = [given].flat().map((path) => (path instanceof URL ? path.href : path));
  if (!workers || (options.jobs ?? 1) === 1 || !paths.every((path) => typeof path === "string")) return undefined;
  const { formats, headers } = options;
  const sent = {
    ...options,
    ...NOT_SENT,
    formats: formats?.map(({ name }) => name),
    headers: headers && Symbol.iterator in headers ? [...(headers as Iterable<unknown>)] : headers,
  };
  const source = Array.isArray(given) ? paths : paths[0];
  return opened.messages ? undefined : cloned({ source, options: sent, steps: [], files: describeFiles(opened) });
}

export function withStep(recipe: Recipe | undefined, step: Step): Recipe | undefined {
  const copy = recipe && cloned(step);
  return copy && { ...recipe, steps: [...recipe.steps, copy] };
}

export function describeFiles({ description, files }: OpenedSource): string {
  // The size of a file on a server may be unknown until it is read.
  const describe = (id: number, { path, size, isRemote } = files.file(id)) => `${id} ${path} ${isRemote ? "" : size}`;
  return description.files.map((id) => describe(id)).join("\n");
}

/** A function cannot be cloned. */
function cloned<T>(value: T): T | undefined {
  try {
    return structuredClone(value);
  } catch {
    return undefined;
  }
}
