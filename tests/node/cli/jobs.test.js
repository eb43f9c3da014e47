import assert from "node:assert/strict";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { saveDataset, tensor, writeTfRecord } from "tfdata-wasm";
import { ending, fixture, jsonLines, output, scratchFolder, start, tfdata } from "../../support/command.js";
import { numberedRecords, range } from "../../support/numbered.js";

const cwd = scratchFolder();
// The values cancel out, so a sum in another order would have other digits.
const score = (id) => Float32Array.of([1e20, 0.1, -1e20, 1 / 3][id % 4] * (1 + (id % 8 < 4)));
const rows = range(5000).map((id) => ({
  id: BigInt((id * 37) % 1001),
  score: score(id),
  ...(id % 9 && { words: Array((id % 5) + 1).fill("a") }),
}));
await writeTfRecord(join(cwd, "shards"), rows, { shards: 5, compression: "gzip" });
await saveDataset(
  join(cwd, "saved"),
  rows.slice(2).map(({ id, score }) => [tensor(id), tensor(score)]),
  { shards: 3 },
);
await writeTfRecord(join(cwd, "damaged"), rows, { shards: 4 });
for (const name of readdirSync(join(cwd, "damaged")).slice(1)) {
  const path = join(cwd, "damaged", name);
  writeFileSync(path, readFileSync(path).fill(7, 9000, 9002));
}

const episodes = [fixture("../tfds/episodes"), "--split", "train"];
const COMMANDS = [
  ["count", "shards"],
  ["count", "shards", "--where", "id < 10"],
  ["count", "damaged"],
  ["verify", "saved"],
  ["verify", "damaged"],
  ["stats", "--json", "shards"],
  ["stats", "--json", "saved"],
  ["stats", "--json", "shards", "--shard", "1/2", "--select", "id,scroe"],
  ["stats", "--json", "damaged", "--skip-damage"],
  ["stats", "--json", ...episodes],
  ["convert", ...episodes, "-", "--to", "jsonl"],
  ["convert", "shards", "-", "--to", "parquet"],
  ["convert", "shards", "-", "--to", "tfrecord", "--shuffle", "1", "--range", "-100:"],
  ["convert", "damaged", "-", "--to", "jsonl"],
];

for (const args of COMMANDS) {
  test(`${args.join(" ").replace(episodes[0], "episodes")} does not depend on --jobs`, async () => {
    const [one, three] = await Promise.all(["1", "3"].map((jobs) => tfdata([...args, "--jobs", jobs], { cwd })));
    assert.notEqual(one.status, 2, one.stderr);
    assert.deepEqual(three, one);
  });
}

test("the parts of --shard add up to the whole", async () => {
  const lines = async (...flags) => jsonLines(await output(["cat", "shards", ...flags], { cwd })).map(JSON.stringify);
  for (const count of [2, 7]) {
    const parts = await Promise.all(range(count).map((index) => lines("--shard", `${index}/${count}`)));
    assert.deepEqual(parts.flat().sort(), (await lines()).sort());
  }
});

test("Ctrl-C leaves the output as it was", async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, "in"), numberedRecords(1000));
  writeFileSync(join(folder, "out.tfrecord.gz"), "before");
  const child = start(["convert", ...Array(2000).fill("in"), "out.tfrecord.gz", "--force", "--jobs", "2"], {
    cwd: folder,
  });
  const ended = ending(child);
  while (readdirSync(folder).length === 2 && child.exitCode === null) await delay(10);
  await delay(300);
  child.kill("SIGINT");
  const { signal, status, stderr } = await ended;
  assert.ok(signal === "SIGINT" || status === 130, stderr);
  assert.deepEqual(readdirSync(folder), ["in", "out.tfrecord.gz"]);
  assert.equal(readFileSync(join(folder, "out.tfrecord.gz"), "utf8"), "before");
});
