import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { open } from "tfdata-wasm";
import { bytesOf, idFile } from "./files.js";

test("damage that ends a compressed file has a reason of its own", async () => {
  const badRecord = idFile(3, 6).fill(0, 14, 16);
  const badBlock = gzipSync(idFile(3, 6)).fill(0xff, 10, 12);
  for (const damaged of [gzipSync(badRecord), badBlock]) {
    const dataset = await open(bytesOf(gzipSync(idFile(0, 3)), damaged), { onDamage: "skip" });
    assert.equal(await dataset.count(), 3);
    assert.deepEqual(
      dataset.problems.map(({ reason }) => reason),
      ["rest-left-out"],
    );
    assert.match(dataset.problems[0].message, /the rest of the file is left out$/);
  }
});
