// The results of a function as a dataset.
import assert from "node:assert/strict";
import { test } from "node:test";
import { exportDataset, open, saveDataset, tensor, toTfRecord } from "tfdata-wasm";
import { jsonLines } from "../../support/command.js";
import { collect } from "../../support/corpus.js";
import { idFile, range } from "../reading/files.js";
import { openFrames, openTfds, plainOf } from "./inputs.js";

const ids = await open(idFile(0, 3000));
const rowOf = (id, index) => ({ id: BigInt(id), index, text: `row ${id}` });
const rows = ids.filter("id >= 1000").map(async ({ id }, index) => rowOf(id.data[0], index));
const expected = range(1000, 3000).map(rowOf);

test("the elements are the function's own results, and it gets each one's index", async () => {
  assert.deepEqual(await collect(rows), expected);
  assert.deepEqual([await rows.count(), await rows.get(-1)], [2000, expected[1999]]);
  const shuffled = await collect(rows.shuffle({ seed: 1 }));
  assert.deepEqual(
    shuffled.map(({ id }) => id),
    (await collect(ids.slice(1000).shuffle({ seed: 1 }))).map(({ id }) => id.data[0]),
  );
  assert.ok(shuffled.every(({ id, index }) => id === BigInt(index + 1000)));
});

test("selections and further functions see the results", async () => {
  const chained = rows
    .filter('contains(text, "999")')
    .map((row, index) => [row.text, index])
    .filter(([, index]) => index > 0);
  assert.deepEqual(await collect(chained), [["row 2999", 1]]);
  assert.equal(
    await rows
      .map(({ id }) => id % 7n)
      .unique()
      .count(),
    7,
  );
  assert.deepEqual(await plainOf(rows.slice(0, 1).project({ rename: { id: "n" }, drop: ["index"] })), [
    { n: 1000, text: "row 1000" },
  ]);
  assert.equal((await rows.summary()).fields.find(({ path }) => path === "index").max, 1999);
  const [{ columns }] = await collect(rows.batches({ size: 1500 }));
  assert.deepEqual(columns.id.shape, [1500]);
  assert.deepEqual(await collect((await openFrames()).map(({ cameras }) => cameras.length)), [2, 0, 1]);
});

test("the function is called only for the results that are read", async () => {
  const asked = [];
  const dataset = ids.map((_, index) => asked.push(index));
  await dataset.count();
  await collect(dataset.slice(5, 7));
  assert.deepEqual(asked, [5, 6]);
});

test("the writers take the results", async () => {
  const doubled = ids.slice(1, 3).map((element) => ({ ...element, twice: tensor([element.id.data[0] * 2n]) }));
  const [plain, files] = [[1, 2].map((id) => ({ id: [id], twice: [2 * id] })), new Map()];
  await saveDataset(files, doubled);
  assert.deepEqual(await plainOf(await open(files)), plain);
  assert.deepEqual(await plainOf(await open(toTfRecord(doubled))), plain);
  assert.deepEqual(jsonLines(await new Response(exportDataset(doubled, { format: "jsonl" })).text()), plain);
});

test("the function may have changed any field, so there is no spec and there are no class names", async () => {
  const { spec, classNames } = (await openTfds("images")).map((element) => element);
  assert.deepEqual({ spec, classNames }, { spec: null, classNames: [] });
});

test("what the function throws reaches the reader", async () => {
  const failing = ids.map(() => Promise.reject(new RangeError("no")));
  await assert.rejects(collect(failing), RangeError);
  await assert.rejects(failing.summary(), RangeError);
  await assert.rejects(ids.map(() => {}).summary(), /returned undefined/);
});
