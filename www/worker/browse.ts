// Opens one input, and answers the table's requests for it.
import {
  type AnyDataset as Dataset,
  CompressedElement,
  type Problem,
  type TfdsInfo,
  type Value,
  type Warning,
} from "tfdata-wasm";
import { describeProblem, toProblem } from "../values/problem.js";
import { type Input, onlyFile } from "./input.js";
import { findTfds, openInput } from "./open-input.js";
import { type Report, throttled } from "./report.js";
import { type Row, toRow } from "./rows.js";
import { MAX_MESSAGE_BYTES, type SingleMessage, readSingleMessage } from "./single-message.js";

export type DatasetInfo = Pick<Dataset, "kind" | "compression" | "location" | "spec" | "files" | "classNames"> & {
  records: string | null;
  warnings: readonly Warning[];
  canReadAsMessage: boolean;
  tfds?: TfdsInfo;
  split?: string;
};

export type Opened =
  | { status: "dataset"; info: DatasetInfo }
  | { status: "message"; message: SingleMessage }
  | { status: "failed"; problem: Problem; canReadAsMessage?: boolean };

/** What the reading has reported so far. */
export interface Findings {
  problems: Problem[];
  warnings: readonly Warning[];
}

export interface Rows extends Findings {
  rows: Row[];
  /** It is set once the reading has reached the end. */
  count?: number;
  /** Why the next row cannot be read. */
  failure?: Problem;
}

export interface Count extends Findings {
  count: number;
}

/** Rows are sent to the page this often, so that large elements appear one by one and scrolling stays responsive. */
const REPLY_INTERVAL_MS = 60;
const MAX_PROBLEMS = 100;

let dataset: Dataset;
let counting: AbortController | undefined;

/** Opens the input as a dataset if it is one, and otherwise as a message, unless the person has chosen. */
export async function openAny(input: Input, onProgress: (bytesRead: number) => void): Promise<Opened> {
  const chosen = input.readAs === "message" && (await readSingleMessage(input, onProgress));
  if (chosen) return { status: "message", message: chosen };
  let found;
  try {
    found = await findTfds(input);
    dataset = await openDataset({ ...input, split: found?.split }, onProgress);
  } catch (thrown) {
    return openAsMessageInstead(input, toProblem(thrown), onProgress);
  }
  const { kind, compression, location, spec, files, classNames, warningDetails: warnings } = dataset;
  if (kind === "compressed-element" && input.readAs !== "dataset") {
    const message = await readSingleMessage(input, onProgress, CompressedElement.typeName);
    if (message) return { status: "message", message };
  }
  const records = typeof dataset.records === "string" ? dataset.records : null;
  const canReadAsMessage = !found && onlyFile(input) !== undefined && (files[0]?.size ?? 0) <= MAX_MESSAGE_BYTES;
  return {
    status: "dataset",
    info: { kind, compression, location, spec, files, classNames, warnings, records, canReadAsMessage, ...found },
  };
}

async function openDataset(input: Input, onProgress: (bytesRead: number) => void): Promise<Dataset> {
  // The dataset keeps this callback for later reads, which are not part of the opening.
  let isOpening = true;
  const report = throttled(({ bytes }) => isOpening && onProgress(bytes));
  return openInput(input, { onProgress: report }).finally(() => (isOpening = false));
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
export async function readRows(start: number, end: number): Promise<Rows> {
  const deadline = performance.now() + REPLY_INTERVAL_MS;
  const rows: Row[] = [];
  let count: number | undefined;
  let failure: Problem | undefined;
  try {
    do rows.push(await toRow(await dataset.get(start + rows.length), dataset));
    while (start + rows.length < end && performance.now() < deadline);
  } catch (thrown) {
    const problem = toProblem(thrown);
    if (problem.reason === "index-out-of-range") count = await dataset.count();
    else failure = problem;
  }
  return {
    rows,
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
  return { count: await dataset.count({ signal, onProgress }), ...findings() };
}

export const stopCounting = (): void => counting?.abort();

export const readElement = (index: number): Promise<Value> => dataset.get(index);
