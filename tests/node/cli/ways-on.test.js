// A conversion that is refused says what to do instead.
import { test } from "node:test";
import { assertFails } from "../../support/command.js";
import { folderWith } from "../../support/numbered.js";

const FILES = { "ragged.jsonl": '{"a": [[1, 2], [3]]}\n', "gap.jsonl": '{"a": 1, "b": 1}\n{"b": 2}\n' };

for (const [line, status, message] of [
  ["gap.jsonl out.npy", 2, /NumPy is written as a folder.*--to npy/],
  ["gap.jsonl out.npz", 2, /NumPy is written as a folder/],
  ["ragged.jsonl out --to saved-dataset", 1, /a: its lists differ in length.*--drop.*Parquet/],
  ["gap.jsonl out --to tfds", 1, /a: a value is missing.*--drop.*--where/],
]) {
  test(`convert ${line} names a way on`, (t) =>
    assertFails(["convert", ...line.split(" ")], status, message, { cwd: folderWith(t, FILES) }));
}
