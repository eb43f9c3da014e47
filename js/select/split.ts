// Divides a dataset into disjoint parts. Every part computes the same assignment, and keeps its own elements.
import { invalidArgument } from "../errors.js";
import { isRecord } from "../values/describe.js";
import { keepRows } from "./filter.js";
import { groupKey, groupSizes, readField } from "./groups.js";
import { type Seed, randomSequence } from "./random.js";
import { slice } from "./slice.js";
import type { Parent, Pass, RecordSource } from "./types.js";

export interface SplitOptions {
  /** With a seed the parts are a random draw. Without one they are consecutive. */
  seed?: Seed;
  /** Elements with the same value in this field stay together, so the sizes are approximate. */
  by?: string;
}

type Random = ReturnType<typeof randomSequence> | undefined;

export function split(
  parent: Parent,
  weights: Record<string, number>,
  { seed, by }: SplitOptions,
): [string, RecordSource][] {
  const entries = isRecord(weights) ? Object.entries(weights) : [];
  if (entries.length === 0) throw invalidArgument("must be an object such as { train: 80, test: 20 }", "weights");
  for (const [name, weight] of entries) {
    if (!(Number.isFinite(weight) && weight > 0)) throw invalidArgument("must be a positive number", `weights.${name}`);
  }
  const largest = entries.reduce((max, [, weight]) => Math.max(max, weight), 0);
  const total = entries.reduce((sum, [, weight]) => sum + weight / largest, 0);
  const shares = entries.map(([, weight]) => weight / largest / total);
  const random = seed == null ? undefined : randomSequence(seed, "split");
  const partOf = by == null ? byPosition(parent, shares, random) : byGroup(parent, shares, random, by);
  return entries.map(([name], part) => [name, partOf(part)]);
}

/** Rounds each share down, and gives the remaining elements to the shares that lost the most. */
function exactSizes(shares: number[], count: number): number[] {
  const sizes = shares.map((share) => Math.floor(share * count));
  const losses = shares.map((share, part) => ({ part, loss: share * count - sizes[part] }));
  const remaining = sizes.reduce((rest, size) => rest - size, count);
  for (const { part } of losses.sort((a, b) => b.loss - a.loss).slice(0, remaining)) sizes[part]++;
  return sizes;
}

function byPosition(parent: Parent, shares: number[], random: Random): (part: number) => RecordSource {
  return (part) =>
    async function* (pass) {
      const count = await parent.count(pass);
      const room = exactSizes(shares, count);
      if (!random) {
        const start = room.slice(0, part).reduce((sum, size) => sum + size, 0);
        return yield* slice(parent, start, start + room[part])(pass);
      }
      // Choosing a part in proportion to the room that it has left makes every division equally likely.
      let position = 0;
      const drawPart = (): number => {
        let draw = random(position) * (count - position++);
        const chosen = room.findIndex((size) => (draw -= size) < 0);
        room[chosen]--;
        return chosen;
      };
      for await (const records of parent.records(pass)) yield* keepRows(records, () => drawPart() === part);
    };
}

function byGroup(parent: Parent, shares: number[], random: Random, field: string): (part: number) => RecordSource {
  let known: Map<string, number> | undefined;

  /** The groups are laid end to end, and each goes to the part in which its middle lies. */
  async function assignGroups(pass: Pass): Promise<Map<string, number>> {
    const groups = Array.from(await groupSizes(parent, field, pass), ([key, { count }], position) => ({
      key,
      count,
      order: random?.(position) ?? position,
    }));
    const total = groups.reduce((sum, { count }) => sum + count, 0);
    const parts = new Map<string, number>();
    let [part, before, end] = [0, 0, shares[0] * total];
    for (const { key, count } of groups.sort((a, b) => a.order - b.order)) {
      while (before + count / 2 > end && part < shares.length - 1) end += shares[++part] * total;
      parts.set(key, part);
      before += count;
    }
    return parts;
  }

  return (part) =>
    async function* (pass) {
      const parts = pass.verify ? await assignGroups(pass) : (known ??= await assignGroups(pass));
      for await (const fields of readField(parent, field, pass)) {
        yield* keepRows(fields.records, (row) => parts.get(groupKey(fields, field, row)) === part);
      }
    };
}
