import { sliceRecords } from "../chunk/record-chunk.js";
import { invalidArgument } from "../errors.js";
import type { Parent, RecordSource } from "./types.js";

export function slice(parent: Parent, start = 0, end = Infinity): RecordSource {
  for (const [name, bound] of Object.entries({ start, end })) {
    if (!Number.isInteger(bound) && bound !== Infinity && bound !== -Infinity)
      throw invalidArgument("must be a whole number", name);
  }
  return async function* (pass) {
    const count = start < 0 || end < 0 ? await parent.count(pass) : 0;
    const [first, last] = [start, end].map((bound) => (bound < 0 ? Math.max(0, count + bound) : bound));
    if (first >= last) return;
    let position = 0;
    for await (const chunk of parent.records(pass)) {
      const [from, to] = [Math.max(0, first - position), Math.min(chunk.size, last - position)];
      if (from < to) yield sliceRecords(chunk, from, to);
      if ((position += chunk.size) >= last) return;
    }
  };
}
