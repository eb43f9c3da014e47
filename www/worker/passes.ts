// The jobs that read a whole dataset. Each opens it anew, in a worker of its own.
import { type DetailedSummary, type FieldSummary, type Verification, detailedSummary, loaderCode } from "tfdata-wasm";
import { type Distribution, distributionCollectors } from "./distribution.js";
import { type Input, insideFolder } from "./input.js";
import { openInput } from "./open-input.js";
import { type Report, throttled } from "./report.js";

export type Statistics = DetailedSummary<Distribution>;

const FIRST_RECORDS = 1000;

export async function verify(input: Input, report: Report<Verification>): Promise<Verification> {
  return (await openInput(input)).verify({ onProgress: throttled(report) });
}

export async function findFeatures(input: Input, report: Report<FieldSummary[]>): Promise<FieldSummary[]> {
  return (await (await openInput(input)).summary({ onProgress: throttled(report) })).fields;
}

export async function statistics(input: Input, report: Report<Statistics>): Promise<Statistics> {
  let partial: () => Statistics;
  const reportSometimes = throttled(report, () => partial());
  const dataset = await openInput(input);
  return detailedSummary(dataset, {
    createCollector: distributionCollectors(dataset.classNames),
    onProgress(progress, partialSummary) {
      partial = partialSummary;
      reportSometimes(progress);
    },
  });
}

/** Features can vary, so the final code needs every record; code that suits the first ones is reported meanwhile. */
export async function pythonCode(input: Input, report: Report<string>): Promise<string> {
  let dataset = await openInput(input);
  // The contents of a folder were dropped without the folder, so the code needs a name for it.
  if (!dataset.records && !dataset.location && input.layout === "folder")
    dataset = await openInput(insideFolder(input, "dataset"));
  const summary = dataset.records ? await dataset.summary({ limit: FIRST_RECORDS }) : undefined;
  const early = summary && (await loaderCode(dataset, { summary }));
  return loaderCode(dataset, { onProgress: throttled(report, () => early) });
}
