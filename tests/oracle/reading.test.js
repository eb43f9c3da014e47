import assert from "node:assert/strict";
import { test } from "node:test";
import { open, toPlain } from "tfdata-wasm";
import { collect, toCorpusJson } from "../support/corpus.js";
import { askPython, scratchFolder } from "../support/writing.js";

const scratch = scratchFolder();
const answers = askPython(new URL("write_odd_datasets.py", import.meta.url), scratch());

for (const [name, { spec, elements }] of Object.entries(answers)) {
  test(`${name} reads as in TensorFlow`, async () => {
    const dataset = await open(scratch(name));
    assert.deepEqual(dataset.spec, spec);
    assert.deepEqual((await collect(dataset)).map(toCorpusJson), elements);
  });
}

// TensorFlow's own reader gives this one splits that contradict each other.
test("a ragged tensor that was batched three times holds what went in", async () => {
  const rows = Array.from({ length: 8 }, (_, length) => Array.from({ length }, (_, index) => BigInt(index)));
  const pairs = (items) => Array.from({ length: items.length / 2 }, (_, pair) => items.slice(2 * pair, 2 * pair + 2));
  assert.deepEqual(toPlain(await (await open(scratch("batched-thrice"))).get(0)), pairs(pairs(rows)));
});

test("windows and legacy snapshots are named", async () => {
  await assert.rejects(open(scratch("windows")), { code: "unsupported", message: /nested dataset/ });
  await assert.rejects(open(scratch("legacy")), { code: "unsupported", message: /legacy snapshot/ });
});

test("a spec with a Python class gives the flat components and a warning", async () => {
  const second = { "extension-type": [1n, true], "indexed-slices": [[[1n, 1n]], [3], [5, 2]] };
  for (const [name, components] of Object.entries(second)) {
    const dataset = await open(scratch(name));
    assert.equal(dataset.warningDetails[0].reason, "unsupported-spec");
    assert.deepEqual(toPlain(await dataset.get(1)), components);
  }
});

test("a TensorArray is refused with advice", async () => {
  await assert.rejects(open(scratch("tensor-array")).then(collect), {
    code: "unsupported",
    message: /TensorArray.*stack/,
  });
});

test("the files of Dataset.cache are named, with the way to save them as a dataset", async () => {
  await assert.rejects(open(scratch("cache")), { message: /checkpoint.*cache.*save|cache.*checkpoint.*save/ });
});
