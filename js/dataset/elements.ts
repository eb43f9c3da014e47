// Makes the elements of a batch that the engine has decoded for the host.
import type { Column, EngineBatch, StructColumn } from "../values/columns.js";
import { rowsOf } from "../values/rows.js";
import type { EngineDataset } from "./engine-dataset.js";
import { messageDecoder } from "./message-elements.js";
import { locationOf } from "./stored.js";

/** Takes a batch, and returns the function that gives a row's element. After `map` that may be a promise. */
export type ElementReader = (batch: EngineBatch) => (row: number) => unknown;

export type Transform = (element: never, index: number) => unknown;

export async function elementReader(dataset: EngineDataset): Promise<ElementReader> {
  const { mapping, messages } = dataset.source;
  if (mapping) return mapping.results();
  if (messages) {
    const decode = await messageDecoder(dataset);
    return (batch) => (row) => decode(batch, row);
  }
  return (batch) => {
    const rows = rowsOf(batch.element!);
    return (row) => rows[row];
  };
}

/** src/ops/map.rs describes the batches. */
export async function resultReader(parent: EngineDataset, transform: Transform): Promise<ElementReader> {
  const readParent = await elementReader(parent);
  return (batch) => {
    const call = batchIn(batch.element!);
    const elementAt = readParent(batchIn(call.input!));
    return async (row) => transform((await elementAt(row)) as never, locationOf(call, row).index);
  };
}

function batchIn(column: Column): EngineBatch & { input?: Column } {
  const { size, fields } = column as StructColumn;
  return { size, ...Object.fromEntries(fields.map((field) => [field.name, field])) };
}
