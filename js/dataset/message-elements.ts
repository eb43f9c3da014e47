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
  const names = new Map<string, string | undefined>();
  const project = ([key, value]: [string, unknown]): [string, unknown][] => {
    if (!names.has(key))
      names.set(
        key,
        core.use((projection) => projection.meetKey(key.toWellFormed())),
      );
    const name = names.get(key);
    return name === undefined ? [] : [[name, value]];
  };
  return (batch, row) => Object.fromEntries(Object.entries(decode(batch, row) as object).flatMap(project));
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
