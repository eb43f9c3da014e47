// Gives the elements of a dataset of messages, which JavaScript decodes from the engine's stored batches.
import type { Warning } from "../errors.js";
import type { EngineBatch } from "../values/columns.js";
import type { EngineDataset } from "./engine-dataset.js";
import { toWarning } from "./run-job.js";

/** Returns the function that decodes a row, and applies `select`, `drop` and `rename` to the message. */
export async function messageDecoder(dataset: EngineDataset): Promise<(batch: EngineBatch, row: number) => unknown> {
  const { messages, options } = dataset.source;
  const decode = (batch: EngineBatch, row: number) => messages!.decode(batch, row, dataset.diagnostics);
  if (!(options.select ?? options.drop ?? options.rename)) return decode;
  const core = await dataset.core.get();
  const project = projector((path) => core.use((projection) => projection.meetKey(path) as Outcome));
  return (batch, row) => project(decode(batch, row));
}

/** A key's new name and whether anything inside it changes, unless the key is left out. */
type Outcome = [name: string, changesInside: boolean] | null | undefined;
type Project = (value: unknown) => unknown;

/** Projects the messages or maps at `path`. The engine is asked about each key once. */
function projector(ask: (path: string[]) => Outcome, path: string[] = []): Project {
  const known = new Map<string, [name: string, project: Project | undefined] | undefined>();
  function projectEntry([key, value]: [string, unknown]): [string, unknown][] {
    if (!known.has(key)) {
      const inner = [...path, key.toWellFormed()];
      const outcome = ask(inner) ?? undefined;
      known.set(key, outcome && [outcome[0], outcome[1] ? projector(ask, inner) : undefined]);
    }
    const [name, projectInside] = known.get(key) ?? [];
    return name === undefined ? [] : [[name, projectInside ? projectInside(value) : value]];
  }
  return function project(value): unknown {
    if (Array.isArray(value)) return value.map(project);
    if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return value;
    return Object.fromEntries(Object.entries(value).flatMap(projectEntry));
  };
}

/** Yields `size` messages at a time, or else those of each batch. The messages before an error are still delivered. */
export async function* decodeMessages(
  dataset: EngineDataset,
  stored: AsyncIterable<EngineBatch>,
  size?: number,
): AsyncGenerator<unknown[]> {
  const decode = await messageDecoder(dataset);
  const messages: unknown[] = [];
  try {
    for await (const batch of stored) {
      for (let row = 0; row < batch.size; row++) {
        if (messages.push(decode(batch, row)) === (size ?? batch.size)) yield messages.splice(0);
      }
    }
  } catch (thrown) {
    if (messages.length > 0) yield messages;
    throw thrown;
  }
  if (messages.length > 0) yield messages;
  const warnings = (await dataset.core.get()).use((core) => core.projectionWarnings() as Warning[]);
  warnings.map(toWarning).forEach(dataset.diagnostics.onWarning);
}
