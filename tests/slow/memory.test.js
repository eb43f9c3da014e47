// Memory follows the batch, not the file or the number of files. Each case is measured in a process of its own.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { open as openFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { open, saveDataset, tensor } from "tfdata-wasm";
import { framed } from "../../bench/jobs/framing.js";
import { writeBomb } from "../../bench/jobs/scaling.js";
import { root } from "../../scripts/shell.js";
import { folderWith, numberedRecords } from "../support/numbered.js";

/** Well below every input here. The benchmark holds the target of 256 MB, which the collector's timing can sway. */
const MOST_BYTES = 384e6;

/** Runs one of the benchmark's jobs under a limit of 256 open files, and gives its result. */
function inBoundedMemory(t, module, name, ...args) {
  const job = { entry: fileURLToPath(import.meta.resolve("tfdata-wasm")), module, name, args, passes: 1 };
  const command = [process.execPath, join(root, "bench/harness/child.js"), JSON.stringify(job)];
  const { peakBytes, result } = JSON.parse(execFileSync("sh", ["-c", 'ulimit -n 256 && exec "$@"', "sh", ...command]));
  t.diagnostic(`${name}: ${Math.round(peakBytes / 1e6)} MB`);
  assert.ok(peakBytes < MOST_BYTES, `${name} took ${peakBytes} bytes`);
  return result;
}

test("a 5 GB stream", (t) => {
  assert.equal(inBoundedMemory(t, "jobs/scaling.js", "stream", 5000), 500_000);
});

test("a 5 GB file, read through and at its end", async (t) => {
  // Only the framing is written: the zeros between stay holes, which take no disk.
  const frame = framed(new Uint8Array(1e6 - 16));
  const path = join(folderWith(t), "large");
  const file = await openFile(path, "w");
  for (let end = 1e6; end <= 5e9; end += 1e6) {
    await file.write(frame, 0, 12, end - 1e6);
    await file.write(frame, 1e6 - 4, 4, end - 4);
  }
  await file.close();
  assert.equal(inBoundedMemory(t, "jobs/ours.js", "elements", path), 5000);
  assert.equal((await (await open(path)).get(4999)).data[0].length, 1e6 - 16);
});

test("a gzip bomb", (t) => {
  const path = join(folderWith(t), "bomb");
  writeBomb(path, 30);
  assert.equal(inBoundedMemory(t, "jobs/ours.js", "batches", path, 1024), 300_000);
});

for (const compression of ["none", "gzip", "zlib", "snappy"]) {
  test(`2,000 shards, compression ${compression}`, async (t) => {
    // Each shard unpacks to more than a snappy block, and all together to more than the limit.
    const count = 2000 * 14;
    const noise = numberedRecords(100);
    function* elements() {
      for (let index = 0; index < count; index++) {
        const bytes = new Uint8Array(20_000);
        bytes.set(noise.subarray((index % 97) * 1000, (index % 97) * 1000 + 1000));
        yield tensor(bytes);
      }
    }
    const path = join(folderWith(t), "dataset");
    await saveDataset(path, elements(), { compression, shards: 2000 });
    assert.equal(inBoundedMemory(t, "jobs/ours.js", "batches", path, 128), count);
  });
}
