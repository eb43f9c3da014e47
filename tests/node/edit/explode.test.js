// One element for each item of a sequence.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { flattenSpec, open, saveDataset, writeTfRecord } from "tfdata-wasm";
import { assertFails, jsonLines, output, scratchFolder } from "../../support/command.js";
import { collect } from "../../support/corpus.js";
import { range } from "../../support/numbered.js";
import { datasetOf } from "../select/elements.js";
import { RLDS, linesOf, openFrames, openLines, openTfds, plainOf } from "./inputs.js";

const cwd = scratchFolder();
const cat = async (rows, ...flags) => jsonLines(await output(["cat", "-", ...flags], { input: linesOf(rows) }));

const itemsOf = (sequence) =>
  Array.isArray(sequence)
    ? sequence
    : itemsOf(Object.values(sequence)[0]).map((_, at) =>
        Object.fromEntries(Object.entries(sequence).map(([key, field]) => [key, itemsOf(field)[at]])),
      );
const spread = (value, [key, ...rest]) =>
  key === undefined ? itemsOf(value) : spread(value[key], rest).map((item) => ({ ...value, [key]: item }));
const exploded = (elements, path) =>
  elements.flatMap((element, parent_index) =>
    spread(element, path).map((each, item_index) => ({ ...each, parent_index, item_index })),
  );

for (const name of ["episodes", "sequences", "shapes", "nested-encoded", "changing-shapes", "fixed-lengths"]) {
  test(`every tensor of the TFDS dataset ${name} loses its first dimension, as the spec says`, async () => {
    const dataset = await openTfds(name);
    const elements = await plainOf(dataset);
    for (const { path, keys } of flattenSpec(dataset.spec).filter(({ spec }) => spec.shape.length > 0)) {
      const [items, files] = [dataset.explode(path), new Map()];
      assert.deepEqual(await plainOf(items), exploded(elements, keys), path);
      // A saved dataset refuses an element that does not fit its spec.
      await saveDataset(files, items);
      assert.deepEqual((await open(files)).spec, items.spec);
    }
  });
}

test("the steps of episodes have all of a dataset's members", async () => {
  const episodes = await openTfds("episodes");
  const [steps, expected] = [episodes.explode("steps"), exploded(await plainOf(episodes), ["steps"])];
  assert.deepEqual(steps.spec.fields.steps.fields.action, { kind: "tensor", dtype: "float32", shape: [7] });
  assert.equal(await steps.count(), 12);
  assert.deepEqual(await plainOf([await steps.get(5), await steps.get(-1)]), [expected[5], expected[11]]);
  const later = steps.filter("item_index > 0").shuffle({ seed: 1 });
  const byIndexes = (a, b) => a.parent_index - b.parent_index || a.item_index - b.item_index;
  assert.deepEqual(
    (await plainOf(later)).sort(byIndexes),
    expected.filter(({ item_index }) => item_index > 0),
  );
  assert.deepEqual(await plainOf([await later.get(2)]), (await plainOf(later)).slice(2, 3));
  const batches = await collect(steps.batches({ size: 5 }));
  assert.deepEqual(
    batches.map(({ columns }) => columns.steps.action.shape),
    [5, 5, 2].map((size) => [size, 7]),
  );
});

test("the library takes the names that it shows, and the command renames last", async () => {
  const renamed = await open(RLDS, { split: "train", select: ["steps.reward"], rename: { steps: "s" } });
  const expected = { item_index: 0, parent_index: 0, s: { reward: 0 } };
  assert.deepEqual((await plainOf(renamed.explode("s")))[0], expected);
  const flags = ["--rename", "steps=s,item_index=t", "--select", "steps.reward,item_index", "--explode", "steps"];
  assert.deepEqual(jsonLines(await output(["head", "-n", "1", RLDS, "--split", "train", ...flags])), [
    { s: { reward: 0 }, t: 0 },
  ]);
});

test("an empty, null or missing list gives no element", async () => {
  const rows = [
    { m: { turns: [{ a: 1 }, { b: [2] }] } },
    { m: { turns: [] } },
    { m: null },
    {},
    { m: { turns: [{}] } },
  ];
  assert.deepEqual(await cat(rows, "--explode", "m.turns"), [
    { m: { turns: { a: 1 } }, parent_index: 0, item_index: 0 },
    { m: { turns: { b: [2] } }, parent_index: 0, item_index: 1 },
    { m: { turns: {} }, parent_index: 4, item_index: 0 },
  ]);
});

test("the steps of a feature list are written as context", async () => {
  const dataset = await datasetOf([{ context: { id: [5n] }, featureLists: { a: [[1n, 2n], [3n]], b: [["x"]] } }]);
  const second = dataset.explode("a").filter("id == 5 && a == 3");
  assert.deepEqual(await plainOf(second), [
    { context: { id: [5] }, featureLists: { a: [3], b: [["x"]] }, item_index: 1, parent_index: 0 },
  ]);
  await writeTfRecord(join(cwd, "steps"), second);
  assert.deepEqual(await plainOf(await open(join(cwd, "steps"))), [
    { context: { a: [3], id: [5], item_index: [1], parent_index: [0] }, featureLists: { b: [["x"]] } },
  ]);
  await assert.rejects(dataset.explode("featureLists").count(), /a has 2 items, and b has 1/);
});

test("a repeated field of messages gives one element for each", async () => {
  const cameras = (await openFrames({ drop: ["tags"] })).explode("cameras");
  assert.deepEqual(await plainOf(cameras.filter('cameras.side == "BACK"')), [
    { id: 7, cameras: { name: "b", side: "BACK", size: [] }, parent_index: 0, item_index: 1 },
    { id: 9, cameras: { name: "a", side: "BACK", size: [3] }, parent_index: 2, item_index: 0 },
  ]);
});

test("Examples whose features differ can be shuffled and batched afterwards", async () => {
  const row = (id) => ({ ids: [BigInt(id), BigInt(id)], ...(id >= 1024 && { late: id < 2048 ? ["x"] : [1n] }) });
  const dataset = await datasetOf(range(2100).map(row));
  const items = await plainOf(dataset.explode("ids").shuffle({ seed: 1 }));
  items.sort((a, b) => a.ids - b.ids || a.item_index - b.item_index);
  assert.deepEqual(items, exploded(await plainOf(dataset), ["ids"]));
  const [{ columns }] = await collect(dataset.slice(0, 2000).explode("ids").batches({ size: 3000 }));
  assert.deepEqual([columns.ids.shape, columns.late.values.shape], [[3000], [3000 - 2048]]);
});

test("a large field is repeated only as far as the elements are read", async () => {
  const dataset = await datasetOf([{ ids: range(2000).map(BigInt), large: [new Uint8Array(8 << 20)] }]);
  const first = await collect(dataset.explode("ids").slice(0, 2));
  assert.deepEqual(
    first.map(({ large }) => large.data[0].length),
    [8 << 20, 8 << 20],
  );
});

test("a field that is no sequence, a wrong name and a taken index are refused", async () => {
  const count = ["count", RLDS, "--split", "train", "--explode"];
  await assertFails([...count, "episode_metadata"], 2, /episode_metadata\.episode_id: .*single value/);
  await assertFails([...count, "step"], 2, /"step".*"steps"/);
  await assert.rejects((await openLines([{ list: [1] }])).explode("lst").count(), { reason: "unknown-field" });
  await assert.rejects(collect((await openLines([{ a: [1], item_index: 0 }])).explode("a")), /"item_index"/);
});
