// All the parts of a split get one schema. That of Parquet is checked with pyarrow, in tests/tools.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { open, tensor, toNpy, writeTfRecord } from "tfdata-wasm";
import { jsonLines, output, scratchFolder } from "../../support/command.js";

const cwd = scratchFolder();

/** Only the first part shows that `boxes` is a list, and that there is a `rare` feature. */
await writeTfRecord(join(cwd, "rows"), [
  { boxes: [1n, 2n], rare: 7n },
  { boxes: [3n] },
  { boxes: [4n] },
  { boxes: [5n] },
]);

/** Returns the paths of the two parts. */
async function split(out, ...flags) {
  await output(["split", "rows", out, "--parts", "a=1,b=1", ...flags], { cwd });
  return readdirSync(join(cwd, out)).map((name) => join(cwd, out, name));
}

test("the parts have the same columns in CSV", async () => {
  const parts = await split("csv", "--to", "csv");
  assert.deepEqual(
    parts.map((path) => readFileSync(path, "utf8")),
    ['boxes,rare\n"[1,2]",7\n"[3]",\n', 'boxes,rare\n"[4]",\n"[5]",\n'],
  );
});

test("a field has one type in the plain JSON of all parts", async () => {
  const [, second] = await split("plain", "--to", "jsonl", "--plain");
  assert.deepEqual(jsonLines(readFileSync(second, "utf8")), [
    { boxes: [4], rare: null },
    { boxes: [5], rare: null },
  ]);
});

test("the parts have the same arrays in npy", async () => {
  const [first, second] = await split("npy", "--to", "npy");
  assert.deepEqual(readdirSync(second), readdirSync(first));
  const arrays = { "boxes.values": [4n, 5n], "boxes.row_splits": [0n, 1n, 2n], "rare.row_splits": [0n, 0n, 0n] };
  for (const [name, values] of Object.entries(arrays))
    assert.ok(readFileSync(join(second, `${name}.npy`)).equals(toNpy(tensor(values))), name);
});

test("the parts have one spec as saved datasets", async () => {
  for (const part of await split("saved", "--to", "saved-dataset", "--select", "boxes"))
    assert.deepEqual((await open(part)).spec.fields, { boxes: { kind: "tensor", dtype: "int64", shape: [null] } });
});
