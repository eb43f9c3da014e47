// Opens one input, and answers the table's requests for it.
import type { Dataset, Problem, Value } from "tfdata-wasm";
import { toProblem } from "../values/problem.js";
import { type Input, openInput } from "./input.js";
import { type LoneMessage, asLoneMessage } from "./lone-message.js";
import { type Report, throttled } from "./report.js";
import { type Row, toRow } from "./rows.js";

export type Facts = Pick<Dataset, "kind" | "compression" | "location" | "spec" | "files" | "warnings"> & {
  records: string | null;
};

export type Opened =
  | { as: "dataset"; facts: Facts }
  | { as: "message"; message: LoneMessage }
  | { as: "refused"; problem: Problem; message?: LoneMessage };

export interface Rows {
  rows: Row[];
  /** Given once the reading has met the end. */
  count?: number;
  /** Why nothing after these can be read. */
  failure?: Problem;
  problems: Problem[];
  warnings: readonly string[];
}

export interface Count {
  count: number;
  problems: Problem[];
  warnings: readonly string[];
}

/** Rows go to the page this often, so that large elements show one by one and a scroll can change what is wanted. */
const REPLY_MS = 60;
const MAX_PROBLEMS = 100;

/** A SavedModel, say, can pass for one of our messages. So can a message pass for text, which therefore names nothing. */
const NAMED_FORMAT = /this is (?!a text file).*, not a tf\.data file/;

let dataset: Dataset;
let counting: AbortController | undefined;

export async function openAny(input: Input): Promise<Opened> {
  try {
    dataset = await openInput(input);
  } catch (thrown) {
    const problem = toProblem(thrown);
    const message = problem.code === "io" ? undefined : await asLoneMessage(input);
    if (!message?.fits || NAMED_FORMAT.test(problem.message)) return { as: "refused", problem, message };
    const notes = [problem.code !== "unknown-format" && `${problem.message}.`, message.note];
    return { as: "message", message: { ...message, note: notes.filter(Boolean).join(" ") } };
  }
  const { kind, compression, location, spec, files, warnings } = dataset;
  const message = kind === "compressed-element" && (await asLoneMessage(input, "tensorflow.data.CompressedElement"));
  if (message) return { as: "message", message };
  const records = typeof dataset.records === "string" ? dataset.records : null;
  return { as: "dataset", facts: { kind, compression, location, spec, files, warnings, records } };
}

/** At least one row from `start` on, and none from `end` on. */
export async function readRows(start: number, end: number): Promise<Rows> {
  const deadline = performance.now() + REPLY_MS;
  const rows: Row[] = [];
  let count: number | undefined;
  let failure: Problem | undefined;
  try {
    do rows.push(await toRow(await dataset.get(start + rows.length), dataset.records !== null));
    while (start + rows.length < end && performance.now() < deadline);
  } catch (thrown) {
    const problem = toProblem(thrown);
    if (problem.code === "invalid-argument") count = await dataset.count();
    else failure = problem;
  }
  return {
    rows,
    count,
    failure,
    ...findings(),
  };
}

const findings = () => ({ problems: dataset.problems.slice(0, MAX_PROBLEMS), warnings: dataset.warnings });

/** The one pass that shares the table's worker: it notes where elements start, after which a jump reads little. */
export async function count(report: Report<Count>): Promise<Count> {
  const { signal } = (counting = new AbortController());
  const onProgress = throttled(report, ({ elements }) => ({ count: elements, ...findings() }));
  return { count: await dataset.count({ signal, onProgress }), ...findings() };
}

export const stopCounting = (): void => counting?.abort();

export const readElement = (index: number): Promise<Value> => dataset.get(index);
