// Opens one input, and answers the table's requests for it.
import {
  type Compression,
  type Dataset,
  CompressedElement,
  type MessageType,
  type OutputFormat,
  type Problem,
  type TfdsInfo,
  type Value,
  type Warning,
  isTensor,
  outputFormats,
  tfdsInfo,
} from "tfdata-wasm";
import { messageFields } from "../values/message-fields.js";
import { describeProblem, toProblem } from "../values/problem.js";
import { flattenWire, wireFields } from "../values/wire-fields.js";
import { type Input, headersOf, onlyFile, toSource } from "./input.js";
import { Matches } from "./matches.js";
import { openInput, splitToShow, splitsOf } from "./open-input.js";
import { type PlugIn, usedPlugIns } from "./plug-ins.js";
import { type Report, throttled } from "./report.js";
import { type Row, toRow } from "./rows.js";
import { MAX_MESSAGE_BYTES, type SingleMessage, readSingleMessage } from "./single-message.js";
import { allTypeNames, loadTypes, ownTypeNames, typesFitting } from "./types.js";

export type DatasetInfo = Pick<
  Dataset,
  "kind" | "compression" | "location" | "spec" | "files" | "classNames" | "media"
> & {
  /** A kind of record, or the full name of a message type. */
  records: string | null;
  /** The message types that fit the first records, best first, and all the others. */
  fittingTypes: string[];
  otherTypes: string[];
  ownTypes: string[];
  warnings: readonly Warning[];
  canReadAsMessage: boolean;
  outputFormats: OutputFormat[];
  tfds?: TfdsInfo;
  splits: string[];
  split?: string;
  /** Those that opening the dataset has needed. */
  plugIns: PlugIn[];
};

export type Opened =
  | { status: "dataset"; info: DatasetInfo }
  | { status: "message"; message: SingleMessage }
  | { status: "failed"; problem: Problem; canReadAsMessage?: boolean; splits?: string[] };

/** What the reading has reported so far. */
export interface Findings {
  problems: Problem[];
  warnings: readonly Warning[];
}

export interface Rows extends Findings {
  rows: Row[];
  /** The index of each row in the whole dataset. */
  indexes: number[];
  /** It is set once the reading has reached the end. */
  count?: number;
  /** Why the next row cannot be read. */
  failure?: Problem;
}

export interface Count extends Findings {
  count: number;
  /** Those of all the files, once they have been counted. */
  compressions?: readonly Compression[];
}

/** Rows are sent to the page this often, so that large elements appear one by one and scrolling stays responsive. */
const REPLY_INTERVAL_MS = 60;
const MAX_PROBLEMS = 100;
/** Message types are ranked by this many records, or fewer if they are large. */
const SAMPLE_RECORDS = 20;
const SAMPLE_BYTES = 4 << 20;

const NO_RECORD_FOUND: Problem = { code: "unknown-format", message: "The search found no intact record in it." };

let dataset: Dataset;
let counting: AbortController | undefined;
let matches: Matches | undefined;

/** Opens the input as a dataset if it is one, and otherwise as a message, unless the person has chosen. */
export async function openAny(
  input: Input,
  onProgress: (bytesRead: number) => void,
): Promise<Opened & { protoProblem?: Problem }> {
  const protoProblem = await loadTypes(input);
  return { ...(await openWithTypes(input, onProgress)), protoProblem };
}

async function openWithTypes(input: Input, onProgress: (bytesRead: number) => void): Promise<Opened> {
  const chosen = input.readAs === "message" && (await readSingleMessage(input, onProgress));
  if (chosen) return { status: "message", message: chosen };
  let [splits, tfds]: [string[], TfdsInfo?] = [[]];
  try {
    splits = await splitsOf(input);
    input = { ...input, split: splits.length > 0 ? (input.split ?? (await splitToShow(input, splits))) : undefined };
    dataset = await openDataset(input, onProgress);
    if (dataset.kind === "tfds") tfds = await tfdsInfo(toSource(input), { headers: headersOf(input) });
    // With a compression, any file opens as damaged records.
    if (input.compression && (await dataset.slice(0, 1).count()) === 0) throw NO_RECORD_FOUND;
  } catch (thrown) {
    const problem = toProblem(thrown);
    return splits.length > 0 ? { status: "failed", problem, splits } : openAsMessageInstead(input, problem, onProgress);
  }
  const fittingTypes = dataset.records && !tfds ? await rankTypes(input) : [];
  // The person's own types are there to be used, so the best of them is chosen if the records are nothing else.
  const best =
    !input.records && dataset.records === "bytes" && fittingTypes.find((name) => ownTypeNames().includes(name));
  if (best) dataset = await openDataset({ ...input, records: best }, onProgress);
  const types = {
    fittingTypes,
    otherTypes: allTypeNames().filter((name) => !fittingTypes.includes(name)),
    ownTypes: ownTypeNames(),
  };
  const { kind, compression, location, spec, files, classNames, media, warningDetails: warnings } = dataset;
  if (kind === "compressed-element" && input.readAs !== "dataset") {
    const message = await readSingleMessage(input, onProgress, CompressedElement.typeName);
    if (message) return { status: "message", message };
  }
  const records = typeof dataset.records === "object" ? (dataset.records?.typeName ?? null) : dataset.records;
  const canReadAsMessage =
    splits.length === 0 &&
    dataset.files.length === 1 &&
    onlyFile(input) !== undefined &&
    (files[0]?.size ?? 0) <= MAX_MESSAGE_BYTES;
  return {
    status: "dataset",
    info: {
      kind,
      compression,
      location,
      spec,
      files,
      classNames,
      media,
      warnings,
      records,
      canReadAsMessage,
      outputFormats: outputFormats(),
      ...types,
      tfds,
      splits,
      split: input.split,
      plugIns: usedPlugIns(),
    },
  };
}

async function openDataset(input: Input, onProgress: (bytesRead: number) => void): Promise<Dataset> {
  // The dataset keeps this callback for later reads, which are not part of the opening.
  let isOpening = true;
  const report = throttled(({ bytes }) => isOpening && onProgress(bytes));
  return openInput(input, { onProgress: report }).finally(() => (isOpening = false));
}

/** Records that are known to be `Example`s are not read again for this. */
async function rankTypes(input: Input): Promise<string[]> {
  if (/example$|scalars/.test(dataset.records as string) && !input.protos?.length) return [];
  const records: Uint8Array[] = [];
  try {
    const undecoded = dataset.records === "bytes" ? dataset : await openInput(input, { records: "bytes" });
    let bytes = 0;
    for await (const stored of undecoded.slice(0, SAMPLE_RECORDS).storedElements()) {
      records.push(...stored.records);
      if ((bytes += stored.records[0].length) > SAMPLE_BYTES) break;
    }
  } catch {
    // The table reports what went wrong.
  }
  return typesFitting(records);
}

async function openAsMessageInstead(
  input: Input,
  problem: Problem,
  onProgress: (bytes: number) => void,
): Promise<Opened> {
  const message = problem.code === "io" ? undefined : await readSingleMessage(input, onProgress);
  if (!message?.bytes.length) return { status: "failed", problem };
  // A file of a recognized format, such as a SavedModel, may also decode as one of our messages by chance.
  const isOtherFormat = problem.reason === "other-format" || problem.reason === "json-text";
  if (input.readAs === "dataset" || isOtherFormat || !(message.isLikely || input.isPasted)) {
    return { status: "failed", problem, canReadAsMessage: true };
  }
  const notes = [problem.code !== "unknown-format" && describeProblem(problem), message.note];
  return { status: "message", message: { ...message, note: notes.filter(Boolean).join(" ") } };
}

/** Returns at least one row from `start` on, and none from `end` on. */
export async function readRows(start: number, end: number, where?: string): Promise<Rows> {
  const deadline = performance.now() + REPLY_INTERVAL_MS;
  const rows: Row[] = [];
  const indexes: number[] = [];
  let count: number | undefined;
  let failure: Problem | undefined;
  try {
    const found = where ? matchesOf(where) : undefined;
    // Rows that are ready do not wait for the next match.
    const isNextReady = () => !found || found.isComplete || start + rows.length < found.indexes.length;
    do {
      const index = found ? await found.indexAt(start + rows.length) : start + rows.length;
      if (index === undefined) return { rows, indexes, count: found?.indexes.length, ...findings() };
      rows.push(await toRow(tableValue(await dataset.get(index)), dataset));
      indexes.push(index);
    } while (start + rows.length < end && performance.now() < deadline && isNextReady());
  } catch (thrown) {
    const problem = toProblem(thrown);
    if (problem.reason === "index-out-of-range") count = await dataset.count();
    else failure = problem;
  }
  return {
    rows,
    indexes,
    count,
    failure,
    ...findings(),
  };
}

const findings = (): Findings => ({
  problems: dataset.problems.slice(0, MAX_PROBLEMS),
  warnings: dataset.warningDetails,
});

/** Counting shares the table's worker, because it records where elements start, which makes later jumps fast. */
export async function count(report: Report<Count>): Promise<Count> {
  const { signal } = (counting = new AbortController());
  const onProgress = throttled(report, ({ elements }) => ({ count: elements, ...findings() }));
  return { count: await dataset.count({ signal, onProgress }), compressions: dataset.compressions, ...findings() };
}

export const stopCounting = (): void => counting?.abort();

function matchesOf(where: string): Matches {
  if (matches?.where === where && !matches.isStopped) return matches;
  matches?.stop();
  return (matches = new Matches(dataset, where));
}

export async function countMatches(where: string, report: Report<number>): Promise<number> {
  const found = matchesOf(where);
  found.onProgress = throttled(report, () => found.indexes.length);
  await found.finished;
  return found.indexes.length;
}

export const stopMatching = (where: string): void => void (matches?.where === where && matches.stop());

const messageType = () => (typeof dataset.records === "object" ? (dataset.records as MessageType | null) : null);

/** A message becomes a value for each of its fields. So does a record with no schema, by its field numbers. */
function tableValue(element: Value): Value {
  const type = messageType();
  if (type) return messageFields(element, type);
  const fields = dataset.records === "bytes" && isTensor(element, "string") && wireFields(element.data[0]);
  return fields ? flattenWire(fields) : element;
}

export interface Element {
  /** Its index in the whole dataset. */
  index: number;
  value: Value;
  /** The bytes of a message. */
  encoded?: Uint8Array;
}

export async function readElement(position: number, where?: string): Promise<Element> {
  const index = (where ? await matchesOf(where).indexAt(position) : position) ?? Number.MAX_SAFE_INTEGER;
  const [element, type] = [await dataset.get(index), messageType()];
  return type
    ? { index, value: tableValue(element), encoded: type.encode(element as object) }
    : { index, value: element };
}
