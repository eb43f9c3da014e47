// A folder with one .npy file for each field. Each file has one row for each element, unless the lengths differ.
import { join } from "node:path";
import {
  Example,
  type MessageType,
  SequenceExample,
  type Tensor,
  TensorProto,
  type Value,
  flattenMessage,
  formatFieldPath,
  fromTensorProto,
  isTensor,
} from "tfdata-wasm";
import { writeFolderAtomically } from "../atomic-output.js";
import { fieldName, formatShape } from "../display.js";
import { BAD_INPUT, CommandError } from "../exit.js";
import { openDataset, resolveRecords } from "../input.js";
import { OWN_FILES } from "../own-files.js";
import { log } from "../terminal.js";
import { NpyField } from "./npy-field.js";
import { concatenate } from "./npy-file.js";
import type { Elements, OutputFormat } from "./types.js";

type Keys = (string | number)[];
/** A leaf of an element. A feature list is one leaf, given as the array of its steps. */
type Leaf = Extract<Value, { kind: string }> | Value[] | null;

/** Rows are buffered up to this size for all files together. */
const BUFFER_BYTES = 8 << 20;
/** With many fields the buffer grows, because otherwise each write would shrink as the number of files grows. */
const MIN_BUFFER_BYTES_PER_FILE = 4 << 10;
const MAX_NAME_LENGTH = 60;
const RESERVED_ON_WINDOWS = /^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))/i;

export const npy: OutputFormat = {
  readsTextAs: "saved-dataset",
  isFolder: () => true,
  async open(source, flags, options) {
    const type = await resolveRecords(flags);
    const records = type === Example ? "example" : type === SequenceExample ? "sequence-example" : flags.records;
    return openDataset(source, { ...flags, records }, options);
  },
  write: (elements, output, _flags, whole) =>
    writeFolderAtomically(output, OWN_FILES.npy, (folder) => writeArrays(folder, elements, whole)),
};

function toValue(element: Value, type: unknown): Value {
  if (type === TensorProto) return fromTensorProto(element as object);
  return typeof type === "object" && type
    ? Object.fromEntries(flattenMessage(element, (type as MessageType).descriptor))
    : element;
}

/** Every element must have the same dense fields, with the same dtypes, and with shapes that differ only in their first size. */
async function writeArrays(folder: string, elements: Elements, whole?: Elements): Promise<{ count: number }> {
  const listDepth = elements.records === "sequence-example" ? 2 : -1;
  /** By the JSON of the field's keys, since two fields can have the same path. */
  const files = new Map<string, NpyField>();
  const fieldsWithoutValues = new Map<string, string>();
  const nameCounts = new Map<string, number>();
  let count = 0;
  const fieldError = (field: string, problem: string): CommandError => {
    const advice = "Leave the field out with --select, or convert to jsonl";
    return new CommandError(
      BAD_INPUT,
      `element ${count}, ${field}: ${problem}, which one .npy array cannot hold. ${advice}`,
    );
  };

  function addLeaf(keys: Keys, leaf: Leaf): void {
    const id = JSON.stringify(keys);
    const field = () => fieldName(formatFieldPath(keys));
    if (leaf === null || (Array.isArray(leaf) && leaf.length === 0)) return void fieldsWithoutValues.set(id, field());
    const row = Array.isArray(leaf) ? stackSteps(leaf) : leaf;
    if (!row) throw fieldError(field(), "has steps of different kinds or lengths");
    if (row.kind !== "tensor") throw fieldError(field(), `is ${row.kind}`);
    let file = files.get(id);
    if (!file) {
      if (count > 0 && row.shape.length === 0) throw fieldError(field(), "is missing in the earlier elements");
      const pathFor = (suffix: string) => join(folder, uniqueFileName(keys, suffix, nameCounts));
      files.set(id, (file = new NpyField(field(), row, pathFor)));
      while (file.rowCount < count) file.add();
    }
    if (!file.accepts(row)) throw fieldError(field(), `is ${formatType(row)}, but was ${formatType(file)} before`);
    file.add(row);
  }

  for (const [id, { keys, first, isRagged }] of whole ? await surveyFields(whole, listDepth) : []) {
    const pathFor = (suffix: string) => join(folder, uniqueFileName(keys, suffix, nameCounts));
    files.set(id, new NpyField(fieldName(formatFieldPath(keys)), first, pathFor, isRagged));
  }
  for await (const element of elements) {
    visitLeaves(toValue(element, elements.records), [], listDepth, addLeaf);
    let bufferedBytes = 0;
    for (const file of files.values()) {
      if (file.rowCount === count && file.shape.length === 0) throw fieldError(file.name, "is missing");
      if (file.rowCount === count) file.add();
      bufferedBytes += file.bufferedBytes;
    }
    count++;
    if (bufferedBytes > Math.max(BUFFER_BYTES, files.size * MIN_BUFFER_BYTES_PER_FILE)) {
      for (const file of files.values()) await file.flush();
    }
  }
  if (files.size === 0) throw new CommandError(BAD_INPUT, "the input has no values, so there are no arrays to write");
  for (const file of files.values()) await file.finish();
  for (const [id, field] of fieldsWithoutValues)
    if (!files.has(id)) log("warning", `${field} has no values, so it has no file`);
  const ragged = [...files.values()].filter((file) => file.isRagged).map(({ name }) => name);
  if (ragged.length > 0)
    log(
      "note",
      `the lengths differ in ${ragged.slice(0, 10).join(", ")}${ragged.length > 10 ? " and more" : ""}, so each has two files: its values and its row splits`,
    );
  return { count };
}

/** Finds the arrays that a whole dataset needs, so that all the parts of its split get the same files. */
async function surveyFields(whole: Elements, listDepth: number) {
  const fields = new Map<string, { keys: Keys; first: Tensor; isRagged: boolean; rows: number }>();
  let count = 0;
  for await (const element of whole) {
    visitLeaves(toValue(element, whole.records), [], listDepth, (keys, leaf) => {
      const [id, row] = [JSON.stringify(keys), Array.isArray(leaf) ? stackSteps(leaf) : leaf];
      if (!isTensor(row)) return;
      const field = fields.get(id) ?? { keys, first: row, isRagged: false, rows: 0 };
      field.isRagged ||= row.shape[0] !== field.first.shape[0];
      field.rows++;
      fields.set(id, field);
    });
    count++;
  }
  for (const field of fields.values()) field.isRagged ||= field.rows < count && field.first.shape.length > 0;
  return fields;
}

/** An array at `listDepth` is a feature list. Any other array is a tuple. */
function visitLeaves(value: Value, keys: Keys, listDepth: number, visit: (keys: Keys, leaf: Leaf) => void): void {
  const isLeaf = Array.isArray(value) ? keys.length === listDepth : value === null || typeof value.kind === "string";
  if (isLeaf) return visit(keys, value as Leaf);
  const children = Array.isArray(value) ? value.entries() : Object.entries(value as Record<string, Value>);
  for (const [key, child] of children) visitLeaves(child, [...keys, key], listDepth, visit);
}

/** Joins the steps of a feature list into a tensor of shape `[steps, values]`, if they all have the same type. */
function stackSteps(steps: Value[]): Tensor | undefined {
  const [first] = steps;
  if (!isTensor(first) || !steps.every((step) => isTensor(step) && hasSameType(step, first))) return undefined;
  const data = concatenate((steps as Tensor[]).map((step) => step.data));
  return { kind: "tensor", dtype: first.dtype, shape: [steps.length, ...first.shape], data };
}

type TensorType = Pick<Tensor, "dtype" | "shape">;

function hasSameType(a: TensorType, b: TensorType): boolean {
  return a.dtype === b.dtype && a.shape.length === b.shape.length && a.shape.every((size, at) => size === b.shape[at]);
}

function formatType({ dtype, shape }: TensorType): string {
  return `${dtype} ${formatShape(shape)}`;
}

/**
 * Field names come from the input, so the file name must not leave the folder, be hidden, or collide on a file system
 * that ignores case. `counts` maps each lowercase name in use to the last suffix that was tried for it.
 */
function uniqueFileName(keys: Keys, ending: string, counts: Map<string, number>): string {
  const safe = keys.join(".").replace(/^[.-]|[^\p{L}\p{N}_.-]/gu, "_");
  const stem = ([...safe].slice(0, MAX_NAME_LENGTH).join("").replace(RESERVED_ON_WINDOWS, "_") || "value") + ending;
  let suffix = counts.get(stem.toLowerCase()) ?? 1;
  let name = stem;
  while (counts.has(name.toLowerCase())) name = `${stem}_${++suffix}`;
  counts.set(name.toLowerCase(), 1).set(stem.toLowerCase(), suffix);
  return `${name}.npy`;
}
