// Checks `--select` for the commands that read only a part of a dataset. The library checks it after a whole pass.
import { closest } from "fastest-levenshtein";
import type { Dataset } from "tfdata-wasm";
import { pluralize } from "./display.js";
import { type ReadingFlags, isText, openDataset, sourceOf, unknownSelections } from "./input.js";
import { log } from "./terminal.js";

const SAMPLE_SIZE = 100;
const NO_SELECTION = {
  select: undefined,
  drop: undefined,
  rename: undefined,
  where: undefined,
  shuffle: undefined,
  range: undefined,
  unique: undefined,
  uniqueBy: undefined,
  replace: undefined,
};

/** Warns of each selected feature that the first elements lack. Any `Example` may lack one, so it is not an error. */
export async function checkSelectionOnSample(dataset: Dataset, paths: string[], flags: ReadingFlags): Promise<void> {
  if (
    !flags.select ||
    !(typeof dataset.records === "string" || isText(dataset)) ||
    dataset.spec ||
    dataset.isStream ||
    unknownSelections(dataset).length > 0
  )
    return;
  // This reads more than the command was asked to, so damage that it meets is not a failure.
  const summary = await openDataset(sourceOf(paths), { ...flags, ...NO_SELECTION }, { onProgress: undefined })
    .then((unselected) => unselected.summary({ limit: SAMPLE_SIZE }))
    .catch(() => undefined);
  if (!summary?.count || summary.moreFields) return;
  const names = summary.fields.flatMap(({ path }) =>
    dataset.records === "example" ? path : [path.replace(/^(context|featureLists)\./, ""), path],
  );
  const isWithin = (path: string, key: string) =>
    path === key || (dataset.records !== "example" && path.startsWith(`${key}.`));
  for (const name of flags.select.filter((selected) => !names.some((path) => isWithin(path, selected)))) {
    const suggestion = names.length > 0 ? `. Did you mean "${closest(name, names)}"?` : "";
    log("warning", `there is no feature "${name}" in the first ${pluralize(summary.count, "element")}${suggestion}`);
  }
}
