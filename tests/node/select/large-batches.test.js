import assert from "node:assert/strict";
import { test } from "node:test";
import { open } from "tfdata-wasm";
import { collect } from "../../support/corpus.js";
import { framed, range } from "../reading/files.js";

test("the batches of a selection have their full size, however large the elements are", async () => {
  const dataset = await open(framed(range(0, 20).map((id) => new Uint8Array(2e6).fill(id))), { records: "bytes" });
  const batches = await collect(dataset.shuffle({ seed: 1 }).batches({ size: 12 }));
  const ids = batches.map(({ columns }) => columns.data.map((bytes) => bytes[0]));
  assert.deepEqual(
    ids.map(({ length }) => length),
    [12, 8],
  );
  assert.deepEqual(
    ids.flat().sort((a, b) => a - b),
    range(0, 20),
  );
});
