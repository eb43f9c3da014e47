// With --jobs, the workers do the reading, and a fault in one of them shows.
import assert from "node:assert/strict";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { assertFails, jsonLines, output, scratchFolder } from "../../support/command.js";
import { numberedRecords, range } from "../../support/numbered.js";

const cwd = scratchFolder();
const shard = numberedRecords(4000);
const paths = range(4).map((index) => `part-${index}`);
for (const path of paths) writeFileSync(join(cwd, path), shard);
const totalBytes = paths.length * shard.length;
const NODE_OPTIONS = `--require ${JSON.stringify(fileURLToPath(new URL("watch-threads.cjs", import.meta.url)))}`;

async function bytesRead(args) {
  const READ_LOG = join(scratchFolder(), "reads");
  await output(args, { cwd, env: { NODE_OPTIONS, READ_LOG } });
  const bytes = { main: 0, workers: 0 };
  for (const { isMainThread, bytesRead } of jsonLines(readFileSync(READ_LOG, "utf8"))) {
    bytes[isMainThread ? "main" : "workers"] += bytesRead;
  }
  return bytes;
}

const COMMANDS = { count: [], verify: [], stats: [], convert: ["out.parquet", "--force"] };
for (const [command, rest] of Object.entries(COMMANDS)) {
  const args = [command, ...paths, ...rest, "--jobs", "2"];

  test(`${command}: the workers read the files, and the main thread only their starts`, async () => {
    const bytes = await bytesRead(args);
    assert.ok(bytes.workers >= totalBytes && bytes.main < totalBytes / 2, JSON.stringify(bytes));
  });

  test(`${command}: a worker that cannot start is an error`, async () => {
    const env = { NODE_OPTIONS, WORKER_FAULT: "start" };
    await assertFails(args, 1, /worker thread failed: .*a planted fault.*--jobs 1/, { cwd, env });
  });
}

test("a fault while a worker reads is an error", async () => {
  const env = { NODE_OPTIONS, WORKER_FAULT: "work" };
  await assertFails(["count", ...paths, "--jobs", "2"], 1, /worker thread failed: .*a planted fault/, { cwd, env });
});

test("the workers decode one file, which the main thread reads only once", async () => {
  const args = ["convert", paths[0], "out.jsonl", "--force", "--jobs", "2"];
  const { main } = await bytesRead(args);
  assert.ok(main >= shard.length && main < 1.5 * shard.length, String(main));
  await assertFails(args, 1, /worker thread failed/, { cwd, env: { NODE_OPTIONS, WORKER_FAULT: "start" } });
});

test("a fault in a worker leaves the output as it was", async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, "out.jsonl"), "before");
  const args = ["convert", ...paths, join(folder, "out.jsonl"), "--force", "--jobs", "3"];
  await assertFails(args, 1, /worker thread failed: .*a planted fault/, {
    cwd,
    env: { NODE_OPTIONS, WORKER_FAULT: "work" },
  });
  assert.deepEqual(readdirSync(folder), ["out.jsonl"]);
  assert.equal(readFileSync(join(folder, "out.jsonl"), "utf8"), "before");
});

test("a small input starts no worker unless --jobs asks for one", async () => {
  await output(["convert", paths[0], "out.jsonl", "--force"], { cwd, env: { NODE_OPTIONS, WORKER_FAULT: "start" } });
});
