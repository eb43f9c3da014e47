// Opens several splits at once: all those of one input, or those that are given as SPLIT=PATH.
import { type Dataset, type OpenOptions, listSplits } from "tfdata-wasm";
import { resolvePath } from "../io/sources/node-paths.js";
import { rethrowAsUsageError, usageError } from "./exit.js";
import { type ReadingFlags, openOptions } from "./input.js";

/** The paths of one split, or of an input that has none, and the flags to open them with. */
export interface Input<Flags extends ReadingFlags = ReadingFlags> {
  split?: string;
  paths: string[];
  flags: Flags;
}

/** Returns one input for each split that the paths hold. With `--split`, or with no splits, it returns the paths. */
export async function everySplit<Flags extends ReadingFlags>(
  paths: string[],
  flags: Flags,
  signal?: AbortSignal,
): Promise<Input<Flags>[]> {
  if (flags.split !== undefined || paths.length > 1 || paths[0] === "-") return [{ paths, flags }];
  const options = { ...(await openOptions(flags)), signal } as OpenOptions;
  const splits = await listSplits(paths[0], options).catch(rethrowAsUsageError);
  return splits.length > 0 ? splits.map((split) => ({ split, paths, flags: { ...flags, split } })) : [{ paths, flags }];
}

/** Returns `undefined` if no argument is SPLIT=PATH. A split that is named again gets that path too. */
export async function namedSplits<Flags extends ReadingFlags>(
  args: string[],
  flags: Flags,
): Promise<Input<Flags>[] | undefined> {
  const pathsBySplit = new Map<string, string[]>();
  let unnamed: string | undefined;
  for (const arg of args) {
    const [, split, path] = /^([^=/\\:]+)=(.+)$/s.exec(arg) ?? [];
    // Spark's folders have names such as `year=2024`.
    if (!split || (await resolvePath(arg, { role: "single" }).catch(() => undefined))) unnamed ??= arg;
    else pathsBySplit.set(split, [...(pathsBySplit.get(split) ?? []), path]);
  }
  if (pathsBySplit.size === 0) return undefined;
  if (unnamed !== undefined)
    throw usageError(`${unnamed} has no split, unlike the other inputs. Write SPLIT=${unnamed}`);
  return Array.from(pathsBySplit, ([split, paths]) => ({ split, paths, flags }));
}

/** Returns what `writeDataset` takes. `datasets` has one for each input. */
export function sourceOfSplits(inputs: Input[], datasets: Dataset[]): Dataset | Record<string, Dataset> {
  if (inputs[0].split === undefined) return datasets[0];
  return Object.fromEntries(inputs.map(({ split }, position) => [split as string, datasets[position]]));
}

/** They are opened one after another, so that the first error is always the same. */
export async function openEach<Flags extends ReadingFlags>(
  inputs: Input<Flags>[],
  open: (input: Input<Flags>) => Promise<Dataset>,
): Promise<Dataset[]> {
  const datasets = [];
  for (const input of inputs) datasets.push(await open(input));
  return datasets;
}
