import type { Command } from "commander";
import { type Dataset, type DescribedDifference, type DiffResult, diffDatasets } from "tfdata-wasm";
import { fieldName, pluralize, table, withCommas } from "../display.js";
import { reportError, unknownField, usageError } from "../exit.js";
import { type ReadingFlags, isText, openDataset, sourceOf, withReadingOptions, withWarnings } from "../input.js";
import { withJobsOption } from "../jobs.js";
import { examples } from "../options.js";
import { everySplit } from "../splits.js";
import { print, printJson } from "../stdout.js";
import { printable } from "../terminal.js";

// These are the exit codes of diff(1).
const EQUAL = 0;
const DIFFERENT = 1;
const TROUBLE = 2;

const MAX_PRINTED_DIFFERENCES = 20;
const MAX_PRINTED_FIELDS = 20;
const MAX_DIFFERENCES = 100;

const ABOUT = `
What a lossless conversion changes is no difference, such as a wider dtype or a/b
for a.b. The reading options apply to both datasets. Without --split, two datasets
that have several splits are compared split by split.
Exit codes: 0 equal, 1 different, 2 any error.`;

interface DiffFlags extends ReadingFlags {
  unordered?: boolean;
  json?: boolean;
}

interface Comparison {
  result: DiffResult;
  described: DescribedDifference[];
  /** The dataset that has the split, if the other lacks it. */
  onlyIn?: "first" | "second";
}

export function addDiff(program: Command): void {
  const command = program
    .command("diff")
    .description("compare the values of two datasets, in any formats")
    .argument("<first>", "a file, a folder, a pattern, a URL, or - for standard input")
    .argument("<second>", "the dataset to compare it with")
    .option("--unordered", "ignore the order of the elements")
    .option("--json", "print JSON");
  withReadingOptions(withJobsOption(command))
    .addHelpText("after", ABOUT)
    .addHelpText(
      "after",
      examples("tfdata diff train.tfrecord train.parquet", "tfdata diff --unordered --select image train/ test/"),
    )
    .action(async (first: string, second: string, flags: DiffFlags) => {
      // A reader that stops early, such as head, must not turn a difference into success.
      process.stdout.prependListener("error", (error: NodeJS.ErrnoException) =>
        process.exit(error.code === "EPIPE" ? process.exitCode : trouble(error)),
      );
      process.exitCode = await diff([first, second], flags).then(
        (isEqual) => (isEqual ? EQUAL : DIFFERENT),
        (error) => trouble(error, flags),
      );
    });
}

function trouble(error: unknown, flags?: DiffFlags): number {
  reportError(error, flags?.rename);
  return TROUBLE;
}

async function diff(paths: string[], flags: DiffFlags): Promise<boolean> {
  if (paths.every((path) => path === "-")) throw usageError("only one of the datasets can be standard input (-)");
  const splits = await Promise.all(paths.map((path) => splitsOf(path, flags)));
  const hasSplits = splits.map((names) => names.length > 0);
  if (flags.split !== undefined || hasSplits.includes(false) || splits.every((names) => names.length === 1)) {
    // A split can be compared with a file that it was converted to.
    const splitOf = (side: number) => (hasSplits[side] || !hasSplits.includes(true) ? flags.split : undefined);
    const comparison = await compare(await openBoth(paths, flags, splitOf), flags);
    if (flags.json) printJson(comparison.result);
    else print(describe(comparison, flags));
    return comparison.result.equal;
  }
  const comparisons = new Map<string, Comparison>();
  for (const split of new Set(splits.flat())) {
    const side = splits.findIndex((names) => !names.includes(split));
    const comparison =
      side < 0
        ? await compare(await openBoth(paths, flags, () => split), flags)
        : await unmatched(await openDataset(paths[1 - side], { ...flags, split }), side === 1 ? "first" : "second");
    comparisons.set(split, comparison);
  }
  if (flags.json) printJson(combine(comparisons));
  else for (const [split, comparison] of comparisons) print(`${printable(split)}: ${describe(comparison, flags)}`);
  return [...comparisons.values()].every(({ result }) => result.equal);
}

async function splitsOf(path: string, flags: DiffFlags): Promise<string[]> {
  return (await everySplit([path], { ...flags, split: undefined })).flatMap(({ split }) => split ?? []);
}

async function openBoth(
  paths: string[],
  flags: DiffFlags,
  splitOf: (side: number) => string | undefined,
): Promise<Dataset[]> {
  // A field that only one of them has may be dropped, to show that an edit changed nothing else.
  const lacked = new Set<string>();
  async function openSide(side: number, drop = flags.drop): Promise<Dataset> {
    try {
      const overrides = side === 0 ? {} : { onProgress: undefined };
      return await openDataset(sourceOf([paths[side]]), { ...flags, drop, split: splitOf(side) }, overrides);
    } catch (error) {
      const name = unknownField(error);
      if (name === undefined || !drop?.includes(name) || lacked.has(name) || paths[side] === "-") throw error;
      lacked.add(name);
      const others = drop.filter((other) => other !== name);
      return openSide(side, others);
    }
  }
  const [first, second] = [await openSide(0), await openSide(1)];
  if (flags.features && !isText(first) && !isText(second))
    throw usageError("--features applies only to JSON lines and CSV. Use --parse");
  return [first, second];
}

async function compare([first, second]: Dataset[], { unordered }: DiffFlags): Promise<Comparison> {
  const described: DescribedDifference[] = [];
  const options = { unordered, onDifference: (difference: DescribedDifference) => void described.push(difference) };
  const result = await withWarnings(first, () => withWarnings(second, () => diffDatasets(first, second, options)));
  return { result, described };
}

async function unmatched(dataset: Dataset, onlyIn: "first" | "second"): Promise<Comparison> {
  const count = await withWarnings(dataset, () => dataset.count());
  const [onlyInFirst, onlyInSecond] = onlyIn === "first" ? [count, 0] : [0, count];
  const fields = { onlyInFirst: [], onlyInSecond: [] };
  return {
    result: { equal: false, inBoth: 0, onlyInFirst, onlyInSecond, fields, differences: [] },
    described: [],
    onlyIn,
  };
}

/** The totals of all the splits, with the result of each. */
function combine(comparisons: Map<string, Comparison>): DiffResult & { splits: Record<string, DiffResult> } {
  const entries = Array.from(comparisons, ([split, { result }]) => [split, result] as const);
  const results = entries.map(([, result]) => result);
  const sum = (key: "inBoth" | "onlyInFirst" | "onlyInSecond") => results.reduce((total, each) => total + each[key], 0);
  const names = (key: keyof DiffResult["fields"]) => [...new Set(results.flatMap(({ fields }) => fields[key]))];
  const differences = entries.flatMap(([split, result]) => result.differences.map((each) => ({ ...each, split })));
  return {
    equal: results.every(({ equal }) => equal),
    inBoth: sum("inBoth"),
    onlyInFirst: sum("onlyInFirst"),
    onlyInSecond: sum("onlyInSecond"),
    fields: { onlyInFirst: names("onlyInFirst"), onlyInSecond: names("onlyInSecond") },
    differences: differences.slice(0, MAX_DIFFERENCES),
    splits: Object.fromEntries(entries),
  };
}

function describe({ result, described, onlyIn }: Comparison, { unordered }: DiffFlags): string {
  const { equal, inBoth, onlyInFirst, onlyInSecond, fields } = result;
  if (onlyIn) return `only the ${onlyIn} has this split, with ${pluralize(onlyInFirst + onlyInSecond, "element")}`;
  if (equal) return `equal, ${pluralize(inBoth, "element")}`;
  const [first, second] = [onlyInFirst, onlyInSecond].map(withCommas);
  const lines = [
    `different, ${pluralize(inBoth, "element")} in both, ${first} only in the first, ${second} only in the second`,
    ...listFields("first", fields.onlyInFirst),
    ...listFields("second", fields.onlyInSecond),
  ];
  if (!unordered && onlyInFirst !== onlyInSecond) {
    const shorter = onlyInFirst < onlyInSecond ? "first" : "second";
    lines.push(`the ${shorter} ends after ${pluralize(inBoth + Math.min(onlyInFirst, onlyInSecond), "element")}`);
  }
  const rows = described
    .slice(0, MAX_PRINTED_DIFFERENCES)
    .map(({ index, field, position, first, second }) => [String(index), fieldName(field) + position, first, second]);
  if (rows.length > 0) lines.push("", table(["index", "field", "first", "second"], rows));
  if (rows.length < described.length) lines.push(`These are the first ${rows.length} differences.`);
  return lines.join("\n");
}

function listFields(side: string, paths: string[]): string[] {
  const names = paths.slice(0, MAX_PRINTED_FIELDS).map((path) => printable(fieldName(path)));
  const rest = paths.length > names.length ? ` and ${paths.length - names.length} more` : "";
  return names.length > 0 ? [`fields only in the ${side}: ${names.join(", ")}${rest}`] : [];
}
