// Divides a dataset into disjoint parts. Every part computes the same assignment, and keeps its own elements.
import { TfDataError, invalidArgument } from "../errors.js";
import { isRecord } from "../values/describe.js";
import { keepRows } from "./filter.js";
import { groupKey, groupSizes, readField } from "./groups.js";
import { type Seed, randomSequence } from "./random.js";
import { slice } from "./slice.js";
import type { Parent, Pass, RecordSource } from "./types.js";

export interface SplitOptions {
  /** With a seed the parts are a random draw. Without one they are consecutive. */
  seed?: Seed;
  /**
   * Elements with the same value in this field stay together, so the sizes are approximate. If a part would be empty,
   * or have under half its share, reading any part fails.
   */
  by?: string;
}

/** A part with exactly half its share must not be refused because the share was rounded. */
const ROUNDING_ERROR = 1e-12;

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
  const names = entries.map(([name]) => name);
  const random = seed == null ? undefined : randomSequence(seed, "split");
  const partOf = by == null ? byPosition(parent, shares, random) : byGroup(parent, names, shares, random, by);
  return names.map((name, part) => [name, partOf(part)]);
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

function byGroup(
  parent: Parent,
  names: string[],
  shares: number[],
  random: Random,
  field: string,
): (part: number) => RecordSource {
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
    const sizes = shares.map(() => 0);
    let [part, before, end] = [0, 0, shares[0] * total];
    for (const { key, count } of groups.sort((a, b) => a.order - b.order)) {
      while (before + count / 2 > end && part < shares.length - 1) end += shares[++part] * total;
      parts.set(key, part);
      sizes[part] += count;
      before += count;
    }
    const short = sizes.findIndex((size, part) => size === 0 || 2 * size < shares[part] * total * (1 - ROUNDING_ERROR));
    if (short >= 0) {
      const share = Number((shares[short] * total).toFixed(1));
      const cause =
        `the part "${names[short]}" would get ${sizes[short]} of ${total} elements, where its share is ${share}, ` +
        `because ${field} divides them into ${groups.length === 1 ? "one group" : `${groups.length} groups`} that must stay whole`;
      const advice = "Group by a field with more values, or change the weights or the seed";
      throw new TfDataError("invalid-argument", cause, { reason: "uneven-split", field, advice });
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
