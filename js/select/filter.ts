import { type RecordChunk, gatherRecords, withoutBytes } from "../chunk/record-chunk.js";
import { rowsOf } from "../chunk/rows.js";
import { bindCondition } from "../condition/evaluate.js";
import { type Condition, parseCondition } from "../condition/parse.js";
import { invalidArgument } from "../errors.js";
import { Answers, type Predicate } from "./answers.js";
import type { Parent, Pass, RecordSource } from "./types.js";

export type { Predicate };

type Tested = AsyncIterable<[records: RecordChunk, keep: (row: number) => unknown, confirm?: () => Promise<void>]>;

export function filter(parent: Parent, condition: string | Predicate<never>): RecordSource {
  if (typeof condition !== "string" && typeof condition !== "function") {
    throw invalidArgument("must be a string or a function", "condition");
  }
  const parsed = typeof condition === "string" ? parseCondition(condition) : new Answers(condition);
  return async function* (pass) {
    let [tested, matches] = [0, 0];
    const chunks = parsed instanceof Answers ? callPredicate(parent, parsed, pass) : evaluate(parent, parsed, pass);
    for await (const [records, keep, confirm] of chunks) {
      tested += records.size;
      for (const kept of keepRows(pass.needs ? withoutBytes(records) : records, keep)) {
        await confirm?.();
        matches += kept.size;
        yield kept;
      }
    }
    if (tested > 0 && matches === 0) {
      const what = typeof condition === "string" ? `the condition ${condition}` : "the filter";
      pass.onWarning({ reason: "no-matches", message: `No element matches ${what}.` });
    }
  };
}

/** Calls `keep` for each row in order, and returns a chunk of those that it accepts, if there are any. */
export function keepRows(records: RecordChunk, keep: (row: number) => unknown): RecordChunk[] {
  const rows = [];
  for (let row = 0; row < records.size; row++) if (keep(row)) rows.push(row);
  return rows.length === 0 ? [] : [rows.length === records.size ? records : gatherRecords(rows, () => records)];
}

async function* evaluate(parent: Parent, condition: Condition, pass: Pass): Tested {
  let position = 0;
  for await (const fields of parent.fields(condition, pass)) {
    yield [fields.records, bindCondition(condition, fields, position), fields.confirm];
    position += fields.records.size;
  }
}

async function* callPredicate(parent: Parent, answers: Answers, pass: Pass): Tested {
  let position = 0;
  for await (const chunk of parent.chunks(pass)) {
    const start = position;
    position += chunk.size;
    await answers.extendTo(start, position, () => rowsOf(chunk));
    yield [chunk.records!, (row) => answers.at(start + row)];
  }
}
