// A tensor is one row of a Parquet column, which cannot be encoded in parts. Each case runs in a process of its own.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomFillSync } from "node:crypto";
import { join } from "node:path";
import { test } from "node:test";
import { saveDataset } from "tfdata-wasm";
import { root } from "../../scripts/shell.js";
import { folderWith } from "../support/numbered.js";

const PROGRAM = `
  import { open, tensor } from "tfdata-wasm";
  import { toParquet } from "tfdata-wasm/parquet";

  async function sizeOf(source) {
    let size = 0;
    for await (const bytes of toParquet(source)) size += bytes.length;
    return size;
  }
  const result = await sizeOf(await open(process.argv[1])).catch(({ code }) => code);
  const worksAfterwards = (await sizeOf([tensor(1n)])) > 0;
  console.log(JSON.stringify({ result, worksAfterwards, peakBytes: process.resourceUsage().maxRSS * 1024 }));`;

async function convert(t, shape) {
  const path = join(folderWith(t), "saved");
  const data = randomFillSync(new Uint8Array(shape.reduce((count, size) => count * size)));
  await saveDataset(path, [{ pixels: { kind: "tensor", dtype: "uint8", shape, data } }]);
  return JSON.parse(execFileSync(process.execPath, ["--input-type=module", "-e", PROGRAM, path], { cwd: root }));
}

for (const shape of [[60 << 20], [60, 1024, 1024], [4096, 5120, 3]]) {
  test(`60 MiB of uint8 in the shape [${shape}] reach Parquet in under 1.6 GB`, async (t) => {
    const { result, peakBytes } = await convert(t, shape);
    t.diagnostic(`${Math.round(peakBytes / 1e6)} MB`);
    assert.ok(result > 60 << 20, `the result is ${result}`);
    assert.ok(peakBytes < 1.6e9, `it took ${peakBytes} bytes`);
  });
}

test("a tensor that cannot fit is a limit error, and the next conversion works", async (t) => {
  const { result, worksAfterwards } = await convert(t, [250 << 20]);
  assert.deepEqual([result, worksAfterwards], ["limit", true]);
});
