import assert from "node:assert/strict";
import { test } from "node:test";
import { output, scratchFolder, tfdata } from "../support/command.js";
import { askPython } from "./python.js";

const cwd = scratchFolder();
askPython("write_times.py", cwd);

test("a time equals its text and its number, but not that number in another unit", async () => {
  for (const copy of ["ms.jsonl", "ms.tfrecord"]) {
    await output(["convert", "ms.parquet", copy], { cwd });
    assert.equal(await output(["diff", "ms.parquet", copy], { cwd }), "equal, 2 elements\n");
  }
  const { status, stdout } = await tfdata(["diff", "ms.parquet", "us.parquet"], { cwd });
  assert.equal(status, 1);
  assert.match(stdout, /^1 +at +"1970-01-01T00:00:01\.500000" +"1970-01-01T00:00:00\.001500"$/m);
});

test("a finer unit or scale is no difference", async () => {
  for (const flags of [[], ["--unordered"]])
    assert.equal(await output(["diff", "coarse.arrow", "fine.arrow", ...flags], { cwd }), "equal, 2 elements\n");
  const { stdout } = await tfdata(["diff", "--json", "coarse.arrow", "other.arrow"], { cwd });
  const fields = JSON.parse(stdout).differences.map(({ index, field }) => `${index} ${field}`);
  assert.deepEqual(fields, ["0 all", "0 at", "0 price", "0 wait"]);
});
