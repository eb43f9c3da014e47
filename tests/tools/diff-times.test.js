import assert from "node:assert/strict";
import { test } from "node:test";
import { output, scratchFolder, tfdata } from "../support/command.js";
import { askPython } from "./python.js";

test("a time equals its text and its number, but not that number in another unit", async () => {
  const cwd = scratchFolder();
  askPython("write_times.py", cwd);
  for (const copy of ["ms.jsonl", "ms.tfrecord"]) {
    await output(["convert", "ms.parquet", copy], { cwd });
    assert.equal(await output(["diff", "ms.parquet", copy], { cwd }), "equal, 2 elements\n");
  }
  const { status, stdout } = await tfdata(["diff", "ms.parquet", "us.parquet"], { cwd });
  assert.equal(status, 1);
  assert.match(stdout, /^1 +at +"1970-01-01T00:00:01\.500" +"1970-01-01T00:00:00\.001500"$/m);
});
