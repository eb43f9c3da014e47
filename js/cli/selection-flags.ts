// The flags that choose, reorder and rename what a command reads.
import { type Command, InvalidArgumentError } from "commander";
import type { Dataset } from "tfdata-wasm";
import { rethrowAsUsageError } from "./exit.js";
import { repeated, wholeNumber } from "./options.js";

export interface SelectionFlags {
  where?: string[];
  shuffle?: number;
  range?: [start?: number, end?: number];
  select?: string[];
  drop?: string[];
  rename?: Record<string, string>;
}

export const parseSeed = wholeNumber(Number.MIN_SAFE_INTEGER);

export function withSelectionOptions(command: Command): Command {
  return command
    .option("--where <condition>", "only the elements that match, as in 'label == 3 && len(tokens) > 0'", repeated)
    .option("--shuffle <seed>", "shuffle them; the same seed gives the same order", parseSeed)
    .option("--range <start:end>", "then only these positions, as in :100 or -10:", parseRange)
    .option("--select <a,b>", "only these fields; a path such as steps.reward names a nested one", parseNames)
    .option("--drop <a,b>", "all the fields but these", parseNames)
    .option("--rename <old=new>", "give a field another name; may be repeated", parseRenames);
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

export function choosesElements({ where, shuffle, range }: SelectionFlags): boolean {
  return (where ?? shuffle ?? range) !== undefined;
}

export function applySelection(dataset: Dataset, { where = [], shuffle: seed, range }: SelectionFlags): Dataset {
  try {
    const filtered = where.reduce((selection, condition) => selection.filter(condition), dataset);
    const shuffled = seed === undefined ? filtered : filtered.shuffle({ seed });
    return range ? shuffled.slice(...range) : shuffled;
  } catch (error) {
    rethrowAsUsageError(error);
  }
}
