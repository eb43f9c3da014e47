// TFRecord output: what an `Example` cannot keep, and shards.
import { once, setMaxListeners } from "node:events";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { type Dataset, type TfRecordOptions, type Value, writeTfRecord } from "tfdata-wasm";
import { BAD_INPUT, CommandError } from "./exit.js";
import { formatShape } from "./display.js";
import { type Target, writeFolderWhole } from "./atomic-output.js";

/** The elements of a saved dataset or a snapshot, stopping at one that an `Example` would not keep whole. */
export async function* asRecords(dataset: Dataset, flatten: boolean): AsyncGenerator<Value> {
  let index = 0;
  for await (const element of dataset) {
    const loss = lossIn(element, flatten);
    if (loss) throw new CommandError(BAD_INPUT, `element ${index}: ${loss}`);
    yield element;
    index++;
  }
}

function lossIn(element: Value, flatten: boolean): string | undefined {
  const elsewhere = "Convert to saved-dataset or jsonl";
  if (element === null || Array.isArray(element) || typeof element.kind === "string") {
    if (isScalarString(element)) return undefined;
    return `is ${structureOf(element)}, but an Example needs a name for each feature. ${elsewhere}`;
  }
  for (const [name, value] of Object.entries(element as Record<string, Value>)) {
    if (value === null) continue;
    if (Array.isArray(value) || value.kind !== "tensor") {
      const advice = `${elsewhere}, or leave it out with --select`;
      return `${name} is ${structureOf(value)}, which a feature's flat list would lose. ${advice}`;
    }
    const shape = value.shape as number[];
    if (shape.length > 1 && !flatten) {
      return `${name} has the shape ${formatShape(shape)}, which a feature's flat list would lose. --flatten allows that`;
    }
  }
  return undefined;
}

function isScalarString(value: Value): boolean {
  if (value === null || Array.isArray(value)) return false;
  return value.kind === "tensor" && value.dtype === "string" && (value.shape as number[]).length === 0;
}

function structureOf(value: Value): string {
  if (value === null || Array.isArray(value)) return value ? "a tuple" : "None";
  if (typeof value.kind !== "string") return "a nested dict";
  return { tensor: "a bare tensor", ragged: "ragged", sparse: "sparse", optional: "an optional" }[value.kind];
}

/** Each shard is an open file with buffers of its own. */
export const MOST_TFRECORD_SHARDS = 128;

/** A folder of `part-0000I-of-0000N.tfrecord`. Row i goes to shard i modulo `shards`. */
export function writeShards(
  target: Target,
  rows: AsyncIterable<Value>,
  shards: number,
  options: TfRecordOptions,
): Promise<{ count: number }> {
  const padded = (number: number): string => String(number).padStart(5, "0");
  return writeFolderWhole(target, /^part-\d+-of-\d+\.tfrecord$/, async (folder) => {
    const failed = new AbortController();
    const signal = AbortSignal.any([target.signal, failed.signal]);
    const fail = (error: unknown): void => failed.abort(error);
    setMaxListeners(0, signal);
    const queues = Array.from({ length: shards }, () => new PassThrough({ objectMode: true, highWaterMark: 4 }));
    const writers = queues.map((queue, shard) => {
      const path = join(folder, `part-${padded(shard)}-of-${padded(shards)}.tfrecord`);
      return writeTfRecord(path, queue.iterator({ destroyOnReturn: false }), { ...options, signal }).catch(fail);
    });
    let count = 0;
    const deal = async (): Promise<void> => {
      for await (const row of rows) {
        const queue = queues[count++ % shards];
        if (!queue.write(row)) await once(queue, "drain", { signal });
      }
      for (const queue of queues) queue.end();
    };
    await Promise.all([deal().catch(fail), ...writers]);
    signal.throwIfAborted();
    return { count };
  });
}
