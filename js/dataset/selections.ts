// Checks the arguments of the selections, which the engine then makes.
import { invalidArgument } from "../errors.js";
import { isRecord } from "../values/describe.js";
import type { EngineDataset } from "./engine-dataset.js";

export type Seed = number | bigint;

export interface SplitOptions {
  /** With a seed the parts are a random draw. Without one they are consecutive. */
  seed?: Seed;
  /** Elements with the same value in this field stay together, so the sizes are approximate. */
  by?: string;
}

export function slice(parent: EngineDataset, start = 0, end = Infinity): EngineDataset {
  for (const [name, bound] of Object.entries({ start, end })) {
    if (!Number.isInteger(bound) && bound !== Infinity && bound !== -Infinity)
      throw invalidArgument("must be a whole number", name);
  }
  return parent.select((core) => core.slice(start, end));
}

export function shuffle(parent: EngineDataset, seed: Seed): EngineDataset {
  const checked = checkedSeed(seed);
  return parent.select((core) => core.shuffle(checked));
}

export function split(
  parent: EngineDataset,
  weights: Record<string, number>,
  { seed }: SplitOptions,
): [string, EngineDataset][] {
  const entries = isRecord(weights) ? Object.entries(weights) : [];
  if (entries.length === 0) throw invalidArgument("must be an object such as { train: 80, test: 20 }", "weights");
  for (const [name, weight] of entries) {
    if (!(Number.isFinite(weight) && weight > 0)) throw invalidArgument("must be a positive number", `weights.${name}`);
  }
  const checked = seed == null ? undefined : checkedSeed(seed);
  const parts = parent.core.derive((core) => core.split(entries, checked));
  return entries.map(([name], position) => [name, parent.part(parts, position)]);
}

function checkedSeed(seed: Seed): bigint {
  if (typeof seed !== "bigint" && !Number.isSafeInteger(seed)) throw invalidArgument("must be a whole number", "seed");
  return BigInt.asIntN(64, BigInt(seed));
}
