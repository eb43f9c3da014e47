// Works out which elements of which shards a TFDS split or slice, such as `train[:10%]+test`, stands for.
import { invalidArgument } from "../errors.js";
import type { Split } from "./info.js";

export interface ShardSlice {
  path: string;
  /** The number of elements in the shard, and the start and the end of those in the slice. */
  elements: [count: number, start: number, end: number];
}

const SLICE = /^([\w-]+)(?:\[([^\]]+)\])?$/;
const BOUND = /^(?:(-?\d[\d_]*(?:\.\d*)?|-?\.\d+)(%|shard)?)?$/;

export const sum = (counts: number[]): number => counts.reduce((total, count) => total + count, 0);

export function shardSlices(splits: Split[], text: string): ShardSlice[] {
  if (typeof text !== "string") throw invalidArgument('must be a string, such as "train"', "split");
  return text.split("+").flatMap((part) => {
    const [, name, selector] = SLICE.exec(part.replace(/\s/g, "")) ?? [];
    if (name === undefined) throw syntaxError(text);
    if (name === "all" && selector === undefined) return splits.flatMap((split) => slicesOf(split, 0, Infinity));
    const split = splits.find((candidate) => candidate.name === name);
    if (split) return slicesOf(split, ...boundsOf(split, selector ?? ":", text));
    const choices = splits.map((candidate) => candidate.name);
    const cause = name === "all" ? '"all" cannot be sliced' : `there is no split "${name}"`;
    throw invalidArgument(`${cause}. The splits are ${choices.join(", ") || "missing"}`, "split", { choices });
  });
}

function syntaxError(text: string): Error {
  const examples = "train, train[:10%], train[2:11]+test, train[1shard] or all";
  return invalidArgument(`${JSON.stringify(text)} is not a split or a slice, such as ${examples}`, "split");
}

function boundsOf({ name, shardCounts }: Split, selector: string, text: string): [number, number] {
  const bounds = selector.split(":").map((bound) => BOUND.exec(bound));
  if (bounds.length > 2 || !bounds.every((bound) => bound !== null)) throw syntaxError(text);
  const units = new Set(bounds.flatMap(([, , unit]) => unit ?? []));
  const [unit] = units;
  const numbers = bounds.map(([, number]) => (number === undefined ? undefined : Number(number.replaceAll("_", ""))));
  const hasFraction = unit !== "%" && numbers.some((number) => !Number.isInteger(number ?? 0));
  if (units.size > 1 || hasFraction || (bounds.length === 1 && unit !== "shard")) throw syntaxError(text);

  const count = sum(shardCounts);
  const [limit, noun] = unit === "%" ? [100, "percent"] : unit ? [shardCounts.length, "shards"] : [count, "elements"];
  const [from = 0, to = bounds.length === 1 ? from + 1 || limit : limit] = numbers;
  if (Math.abs(from) > limit || Math.abs(to) > limit) {
    throw invalidArgument(`${name}[${selector}] is out of range, since the split has ${limit} ${noun}`, "split");
  }
  const toIndex = (bound: number): number => {
    if (unit === "shard") return sum(shardCounts.slice(0, bound));
    const index = unit === "%" ? roundHalfToEven((bound * count) / 100) : bound;
    return index < 0 ? count + index : index;
  };
  // TFDS takes an end of 0 shards to mean all of them.
  return [toIndex(from), unit === "shard" && to === 0 ? count : toIndex(to)];
}

function roundHalfToEven(number: number): number {
  return Math.abs(number % 1) === 0.5 ? 2 * Math.round(number / 2) : Math.round(number);
}

function slicesOf(split: Split, from: number, to: number): ShardSlice[] {
  let next = 0;
  return split.shardCounts.flatMap((count, index) => {
    const [start, end] = [Math.max(0, from - next), Math.min(count, to - next)];
    next += count;
    return start < end ? { path: split.shardPath(index), elements: [count, start, end] } : [];
  });
}
