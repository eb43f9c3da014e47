// The files that TF-Agents and Scio write beside their shards.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root } from "../../../scripts/shell.js";
import { output, scratchFolder, tfdata } from "../../support/command.js";
import { folderWith } from "../../support/numbered.js";

const cwd = join(root, "tests/fixtures/folders");

test("side files are passed over with a note, in a folder and in a pattern", async () => {
  for (const [path, sideFile] of [
    ["agents", /run_0\.tfrecord\.spec/],
    ["agents/run_*", /run_0\.tfrecord\.spec/],
    ["scio", /_inferred_schema\.pb.*_stats\.pb/],
    ["scio/*", /_inferred_schema\.pb.*_stats\.pb/],
  ]) {
    const { stdout, stderr } = await tfdata(["count", path], { cwd });
    assert.equal(stdout, "3\n");
    assert.match(stderr, sideFile);
  }
  assert.equal(await output(["verify", "agents"], { cwd }), "ok: 3 elements\n");
});

test("a repair copies no side file", async () => {
  const out = join(scratchFolder(), "repaired");
  await output(["repair", "scio", out], { cwd });
  assert.deepEqual(readFileSync(out), readFileSync(join(cwd, "scio/part-00000-of-00001.tfrecords")));
});

test("a side file that is named is read, and so is data that only has its extension", async (t) => {
  assert.equal(await output(["count", "agents/run_0.tfrecord.spec"], { cwd }), "1\n");
  assert.equal(await output(["count", "agents/*.spec"], { cwd }), "1\n");
  const records = readFileSync(join(cwd, "agents/run_0.tfrecord"));
  assert.equal(await output(["count", folderWith(t, { "a.spec": records, "b.tfrecord": records })]), "6\n");
});
