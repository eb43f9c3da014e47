// A slice of a stream, which can be read only once.
import assert from "node:assert/strict";
import { test } from "node:test";
import { open } from "tfdata-wasm";
import { numberedRecords, numbersOf, range } from "../../support/numbered.js";

const COUNT = 3000;
const file = numberedRecords(COUNT);

for (const bounds of [[-1], [-1500, -1400], [-7, 2995], [-5000, 2], [-2, 1], [2998, 4000]]) {
  test(`slice(${bounds}) of a stream equals that of an array, and counts the stream`, async () => {
    const dataset = await open(new Blob([file]).stream());
    assert.deepEqual(await numbersOf(dataset.slice(...bounds)), range(COUNT).slice(...bounds));
    assert.equal(await dataset.count(), COUNT);
  });
}
