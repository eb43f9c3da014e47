// The flags that choose, reorder and edit what a command reads.
import { type Command, InvalidArgumentError, Option } from "commander";
import type { Dataset, ProjectOptions } from "tfdata-wasm";
import { rethrowAsUsageError } from "./exit.js";
import { fieldArgument, repeated, wholeNumber } from "./options.js";
import { type Replacements, applyReplacements, parseReplacements } from "./replacements.js";

export interface SelectionFlags {
  explode?: string;
  where?: string[];
  unique?: boolean;
  uniqueBy?: string;
  shuffle?: number;
  range?: [start?: number, end?: number];
  replace?: Replacements;
  select?: string[];
  drop?: string[];
  rename?: Record<string, string>;
}

export const parseSeed = wholeNumber(Number.MIN_SAFE_INTEGER);

export function withSelectionOptions(command: Command): Command {
  return command
    .option("--explode <field>", "one element for each item of a sequence, such as each step", parseOnlyField)
    .option("--where <condition>", "only the elements that match, as in 'label == 3 && len(tokens) > 0'", repeated)
    .addOption(new Option("--unique", "only the first of each set of equal elements").conflicts("uniqueBy"))
    .option("--unique-by <field>", "only the first element with each value of a field", parseOnlyField)
    .option("--shuffle <seed>", "shuffle them; the same seed gives the same order", parseSeed)
    .option("--range <start:end>", "then only these positions, as in :100 or -10:", parseRange)
    .option(
      "--replace <field:old=new,…>",
      "replace values or classes, as in 'label:4=1,5=2'; may be repeated",
      parseReplacements,
    )
    .option("--select <a,b>", "only these fields; a path such as steps.reward names a nested one", parseNames)
    .option("--drop <a,b>", "all the fields but these", parseNames)
    .option(
      "--rename <old=new>",
      "give a field another name, after all the other flags; may be repeated",
      parseRenames,
    );
}

function parseOnlyField(text: string, earlier?: string): string {
  if (earlier !== undefined) throw new InvalidArgumentError("It can be given only once.");
  return fieldArgument(text);
}

function parseNames(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(",")];
}

function parseRange(text: string): SelectionFlags["range"] {
  const match = /^(-?\d{1,15})?:(-?\d{1,15})?$/.exec(text.trim());
  if (!match) throw new InvalidArgumentError("Write it as START:END, such as 100:200, :100 or -10:.");
  const [start, end] = match.slice(1).map((bound) => (bound ? Number(bound) : undefined));
  if (start !== undefined && end !== undefined && start < 0 === end < 0 && start > end) {
    throw new InvalidArgumentError("The start is after the end.");
  }
  return [start, end];
}

function parseRenames(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const pairs = Object.entries(earlier);
  for (const pair of text.split(/,(?=[^,]*=)/)) {
    const [, from, to] = /^([^=]+)=([^=]+)$/.exec(pair) ?? [];
    if (!from) throw new InvalidArgumentError("Write it as old=new.");
    if (pairs.some(([known]) => known === from)) throw new InvalidArgumentError(`"${from}" is renamed twice.`);
    pairs.push([from, to]);
  }
  return Object.fromEntries(pairs);
}

export function changesFeatures({ select, drop, rename }: SelectionFlags): boolean {
  return !!(select ?? drop ?? rename);
}

/** Whether a flag works on the stored fields, so that `--select`, `--drop` and `--rename` must wait until after it. */
export function edits({ explode, unique, uniqueBy, replace }: SelectionFlags): boolean {
  return (explode ?? unique ?? uniqueBy ?? replace) !== undefined;
}

export function choosesElements(flags: SelectionFlags): boolean {
  return (flags.where ?? flags.shuffle ?? flags.range) !== undefined || edits(flags);
}

/** The options with which the dataset for `applySelection` is opened. */
export function projectionAtOpening(flags: SelectionFlags): ProjectOptions {
  return edits(flags) ? {} : { select: flags.select, drop: flags.drop, rename: flags.rename };
}

export function applySelection(dataset: Dataset, flags: SelectionFlags): Dataset {
  const { explode, where = [], unique, uniqueBy, shuffle: seed, range, select, drop, rename } = flags;
  try {
    if (explode !== undefined) dataset = dataset.explode(explode);
    for (const condition of where) dataset = dataset.filter(condition);
    if (unique || uniqueBy !== undefined) dataset = dataset.unique(uniqueBy);
    if (seed !== undefined) dataset = dataset.shuffle({ seed });
    if (range) dataset = dataset.slice(...range);
    dataset = applyReplacements(dataset, flags.replace);
    return edits(flags) && changesFeatures(flags) ? dataset.project({ select, drop, rename }) : dataset;
  } catch (error) {
    rethrowAsUsageError(error);
  }
}
