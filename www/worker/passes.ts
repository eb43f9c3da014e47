// The jobs that read a whole dataset. Each opens it anew, in a worker of its own.
import {
  type DetailedSummary,
  type Problem,
  type Summary,
  type Verification,
  detailedSummary,
  loaderCode,
} from "tfdata-wasm";
import { type Distribution, distributionCollectors } from "./distribution.js";
import type { Input } from "./input.js";
import { openInput } from "./open-input.js";
import { type Report, throttled } from "./report.js";

/** Decoding every element finds problems that counting does not. */
type WithProblems<Result> = Result & { problems?: Problem[] };

export type Features = WithProblems<Summary>;
export type Statistics = WithProblems<DetailedSummary<Distribution>>;

const FIRST_RECORDS = 1000;

export async function verify(input: Input, report: Report<Verification>): Promise<Verification> {
  return (await openInput(input)).verify({ onProgress: throttled(report) });
}

export async function findFeatures(input: Input, report: Report<Features>): Promise<Features> {
  const dataset = await openInput(input);
  return { ...(await dataset.summary({ onProgress: throttled(report) })), problems: [...dataset.problems] };
}

export async function statistics(input: Input, report: Report<Statistics>): Promise<Statistics> {
  let partial: () => Statistics;
  const reportSometimes = throttled(report, () => partial());
  const dataset = await openInput(input);
  const summary = await detailedSummary(dataset, {
    createCollector: distributionCollectors(dataset.classNames),
    onProgress(progress, partialSummary) {
      partial = partialSummary;
      reportSometimes(progress);
    },
  });
  return { ...summary, problems: [...dataset.problems] };
}

/** Features can vary, so the final code needs every record; code that suits the first ones is reported meanwhile. */
export async function pythonCode(input: Input, report: Report<string>): Promise<string> {
  const dataset = await openInput(input);
  const summary = dataset.records ? await dataset.summary({ limit: FIRST_RECORDS }) : undefined;
  const early = summary && (await loaderCode(dataset, { summary }));
  return loaderCode(dataset, { onProgress: throttled(report, () => early) });
}
