// One TFRecord file, or a folder of shards.
import { type Spec, type TfRecordOptions, type Value, isTensor, toTfRecord, writeTfRecord } from "tfdata-wasm";
import { formatShape } from "../display.js";
import { BAD_INPUT, CommandError, usageError } from "../exit.js";
import { openDataset, openForCopying } from "../input.js";
import { checkOutputIsNotTerminal, printChunks } from "../stdout.js";
import type { Elements, OutputFormat } from "./types.js";

/** The limit of `writeTfRecord`. */
const MAX_SHARDS = 99_999;

export const tfRecord: OutputFormat = {
  compressions: ["gzip", "zlib", "snappy"],
  supportsShards: true,
  supportsFeatures: true,
  hasOnlyFloat32: true,
  readsTextAs: "tfrecord",
  isFolder: ({ shards = 1 }) => shards > 1,
  checkFlags({ shards = 1, specFrom }, out) {
    if (shards > MAX_SHARDS) throw usageError(`--to tfrecord writes at most ${MAX_SHARDS} shards`);
    if (specFrom) throw usageError("--spec-from does not apply to --to tfrecord");
    if (out === "-") checkOutputIsNotTerminal();
  },
  open: (source, flags, options) => (flags.features ? openDataset : openForCopying)(source, flags, options),
  write(elements, { path, overwrite, signal }, { features, outCompression, shards = 1, flatten = false, roundFloats }) {
    // The records of a TFDS split are copied, unless --features has them encoded again, which needs flat features.
    const isNested = elements.kind === "tfds" && features && elements.spec && !isFlat(elements.spec);
    const rows = elements.kind && (!elements.records || isNested) ? checkedRows(elements, flatten) : elements;
    const options = {
      records: elements.records,
      features,
      roundFloats,
      compression: outCompression,
    } as TfRecordOptions;
    if (path === "-") return printChunks(toTfRecord(rows, options));
    if (shards > 1) return writeTfRecord(path, rows, { ...options, shards, overwrite, signal });
    return writeTfRecord(path, rows, { ...options, overwrite, signal });
  },
};

function isFlat(spec: Spec): boolean {
  return spec.kind === "dict" && Object.values(spec.fields).every(({ kind }) => kind === "tensor");
}

/** Yields the elements of a saved dataset or a snapshot, and throws at one that an `Example` cannot represent. */
async function* checkedRows(elements: Elements, flatten: boolean): AsyncGenerator<Value> {
  let index = 0;
  for await (const element of elements) {
    const loss = describeLoss(element, flatten);
    if (loss) throw new CommandError(BAD_INPUT, `element ${index}: ${loss}`);
    yield element;
    index++;
  }
}

function describeLoss(element: Value, flatten: boolean): string | undefined {
  const advice = "Convert to saved-dataset or jsonl";
  if (isTensor(element, "string") && element.shape.length === 0) return undefined;
  if (element === null || Array.isArray(element) || typeof element.kind === "string") {
    return `is ${describeStructure(element)}, but an Example needs a name for each feature. ${advice}`;
  }
  for (const [name, value] of Object.entries(element as Record<string, Value>)) {
    if (value === null) continue;
    if (!isTensor(value)) {
      const structure = describeStructure(value);
      return `${name} is ${structure}, but a feature is a flat list. ${advice}, or leave it out with --select`;
    }
    if (value.shape.length > 1 && !flatten) {
      const shape = formatShape(value.shape);
      return `${name} has the shape ${shape}, but a feature is a flat list. Pass --flatten to drop the shape`;
    }
  }
  return undefined;
}

function describeStructure(value: Value): string {
  if (value === null || Array.isArray(value)) return value ? "a tuple" : "None";
  if (typeof value.kind !== "string") return "a nested dict";
  return { tensor: "a single tensor", ragged: "ragged", sparse: "sparse", optional: "an optional" }[value.kind];
}
