// Checks the arguments of the selections, which the engine then makes.
import { invalidArgument, namedOptions } from "../errors.js";
import { checkCondition } from "../generated/core.js";
import type { PassOptions } from "../progress.js";
import { isRecord } from "../values/describe.js";
import { callWasm } from "../wasm/runtime.js";
import type { EngineDataset } from "./engine-dataset.js";
import { type Predicate, filterByFunction } from "./predicate.js";
import type { SplitOptions, ValueCount } from "./types.js";

type Seed = number | bigint;

export function slice(parent: EngineDataset, start = 0, end = Infinity): EngineDataset {
  for (const [name, bound] of Object.entries({ start, end })) {
    if (!Number.isInteger(bound) && bound !== Infinity && bound !== -Infinity)
      throw invalidArgument("must be a whole number", name);
  }
  return parent.select((core) => core.slice(start, end));
}

export function filter(parent: EngineDataset, condition: string | Predicate<never>): EngineDataset {
  if (typeof condition === "function") return filterByFunction(parent, condition);
  if (typeof condition !== "string") throw invalidArgument("must be a string or a function", "condition");
  callWasm(() => checkCondition(condition));
  return parent.select((core) => core.filter(condition));
}

export function unique(parent: EngineDataset, field: string | undefined): EngineDataset {
  if (field != null) checkField(field, "field");
  return parent.select((core) => core.unique(field));
}

export function shuffle(parent: EngineDataset, seed: Seed): EngineDataset {
  const checked = checkedSeed(seed);
  return parent.select((core) => core.shuffle(checked));
}

export function split(
  parent: EngineDataset,
  weights: Record<string, number>,
  { seed, by, stratify }: SplitOptions,
): [string, EngineDataset][] {
  const entries = isRecord(weights) ? Object.entries(weights) : [];
  if (entries.length === 0) throw invalidArgument("must be an object such as { train: 80, test: 20 }", "weights");
  for (const [name, weight] of entries) {
    if (!(Number.isFinite(weight) && weight > 0)) throw invalidArgument("must be a positive number", `weights.${name}`);
  }
  const checked = seed == null ? undefined : checkedSeed(seed);
  if (by != null) checkField(by, "by");
  if (stratify != null) checkField(stratify, "stratify");
  if (by != null && stratify != null) {
    const cause = "`by` keeps equal values together and `stratify` spreads them, so only one of them can be given";
    throw invalidArgument(cause, undefined, { options: namedOptions("by", "stratify") });
  }
  const parts = parent.core.derive((core) => {
    if (stratify != null) return core.splitStratified(entries, checked, stratify);
    return by == null ? core.split(entries, checked) : core.splitBy(entries, checked, by);
  });
  return entries.map(([name], position) => [name, parent.part(parts, position)]);
}

export async function countBy(dataset: EngineDataset, field: string, options: PassOptions): Promise<ValueCount[]> {
  checkField(field, "by");
  type Group = [ValueCount["value"], ValueCount["dtype"], number, string?];
  const groups = await dataset.compute<Group[]>((core) => core.countBy(field), options);
  return groups.map(([value, dtype, count, name]) => ({ value, dtype, count, ...(name !== undefined && { name }) }));
}

/** `argument` is the name of the argument or the option. */
export function checkField(field: string, argument: string): void {
  if (typeof field !== "string") throw invalidArgument("must be the name of a field", argument);
}

function checkedSeed(seed: Seed): bigint {
  if (typeof seed !== "bigint" && !Number.isSafeInteger(seed)) throw invalidArgument("must be a whole number", "seed");
  return BigInt.asIntN(64, BigInt(seed));
}
