// TensorFlow Datasets loads the folders that we write. It takes long to start, so one process reads them all.
import assert from "node:assert/strict";
import { cpSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { tensor, tfdsInfo, writeDataset } from "tfdata-wasm";
import { parquet } from "tfdata-wasm/parquet";
import { collect } from "../support/corpus.js";
import { JPEG } from "../support/pictures.js";
import { TFDS_FIXTURES, onePixel, openJsonLines, openSplits, readJson, tfdsFixture } from "../support/tfds.js";
import { askPython, scratchFolder } from "../support/writing.js";

const scratch = scratchFolder();
const checks = [];

/** Writes `source`, and later gives `check` what TFDS found in these splits. */
async function loads(title, source, { splits = ["train"], how = "load", ...options }, check) {
  const folder = scratch(`data_${checks.length}`);
  await writeDataset(folder, source, { format: "tfds", ...options });
  checks.push({ title, check, request: { folder, splits, how } });
}

const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, each]) => [key, change(each)]));

for (const name of readdirSync(TFDS_FIXTURES)) {
  const { folder, splitNames, splits, classNames } = tfdsFixture(name);
  const reading = { splits: Object.keys(splits).filter((split) => !split.includes("shard")), how: "digest" };
  const isAsTheOriginal = (found) => {
    for (const [split, digest] of Object.entries(found.splits)) assert.equal(digest, splits[split].sha256, split);
    for (const split of splitNames) assert.equal(found.counts[split], splits[split].count);
    assert.deepEqual(found.classNames, classNames);
  };
  const original = await openSplits(
    folder,
    (await tfdsInfo(folder)).splits.map((split) => split.name),
  );
  await loads(`${name} is copied`, original, { ...reading, shards: 2 }, isAsTheOriginal);

  const hub = scratch(`hub-${name}`);
  await writeDataset(hub, original, { format: "huggingface", formats: [parquet] });
  const back = await openSplits(hub, Object.keys(original), { formats: [parquet] });
  await loads(`${name} comes back from Hugging Face`, back, { ...reading, splits: splitNames }, isAsTheOriginal);
}

for (const name of ["changing-shapes", "dtypes", "episodes", "sequences", "shapes"]) {
  const { folder, splits } = tfdsFixture(name);
  const elements = await collect((await openSplits(folder, ["train"])).train);
  await loads(`the features of ${name} are inferred from its elements`, elements, { how: "digest" }, (found) =>
    assert.equal(found.splits.train, splits.train.sha256),
  );
}

{
  const source = scratch("described");
  cpSync(tfdsFixture("images").folder, source, { recursive: true });
  const supervisedKeys = { tuple: { items: [{ featureKey: "id" }, { featureKey: "label" }] } };
  const info = { ...readJson(source, "dataset_info.json"), version: "2.3.4", citation: "@misc{a}", supervisedKeys };
  writeFileSync(join(source, "dataset_info.json"), JSON.stringify(info));
  const { train } = await openSplits(source, ["train"], { drop: ["image"], rename: { label: "kind" } });
  const pairs = (await collect(train)).map(({ id, kind }) => [id.data[0], Number(kind.data[0])]);
  const edited = train.filter("label == 1");
  await loads("the metadata follows a drop, a rename and a filter", edited, { how: "supervised" }, (found) => {
    assert.deepEqual(found.about.slice(1), ["2.3.4", "Made-up values.", "@misc{a}"]);
    assert.deepEqual(found.classNames, [{ path: ["kind"], names: ["cat", "dog", "Ölkäfer"] }]);
    const read = found.splits.train.map(([id, kind]) => [BigInt(id), kind]);
    assert.ok(read.length > 0);
    assert.deepEqual(
      read,
      pairs.filter(([, kind]) => kind === 1),
    );
  });
}

{
  const { folder } = tfdsFixture("episodes");
  const edits = { select: ["steps.observation.depth", "steps.tokens"], rename: { "steps.tokens": "words" } };
  const { train } = await openSplits(folder, ["train"], edits);
  let whole;
  await loads("the steps are a dataset", await openSplits(folder, ["train"]), {}, (found) => {
    assert.equal(found.features.steps[0], "Dataset");
    whole = found.splits.train;
  });
  await loads("each step can become an element", train.explode("steps"), {}, (found) => {
    assert.equal(found.features.steps.observation.depth, "Tensor uint16 [2, 3]");
    const depths = found.splits.train.map(({ steps }) => steps.observation.depth);
    assert.deepEqual(
      depths,
      whole.flatMap(({ steps }) => steps.observation.depth),
    );
  });
  await loads("nested features can be dropped and renamed", train, {}, (found) => {
    const kept = ({ steps }) => ({ steps: { observation: { depth: steps.observation.depth }, words: steps.tokens } });
    assert.deepEqual(found.splits.train, whole.map(kept));
  });
}

{
  const step = (time, words) => ({ time, action: [1, 2], seen: { words, marks: words.map(() => 0.1) }, done: false });
  const episodes = [
    { id: 1, steps: [step(1700000000.123456, ["a", "b"]), step(2, [])], boxes: [], grid: [[1], [2, 3]] },
    { id: 2, steps: [step(-0.5, ["c"])], boxes: [{ name: "x", corners: [[1, 2]] }], grid: [] },
  ];
  const steps = [
    {
      time: ["1700000000.123456", "2.0"],
      action: [
        [1, 2],
        [1, 2],
      ],
      done: [false, false],
      seen: { words: [["a", "b"], []], marks: [["0.1", "0.1"], []] },
    },
    { time: ["-0.5"], action: [[1, 2]], done: [false], seen: { words: [["c"]], marks: [["0.1"]] } },
  ];
  await loads("nested JSON lines become RLDS episodes", await openJsonLines(episodes), {}, (found) => {
    assert.deepEqual(found.features.steps, [
      "Dataset",
      {
        time: "Tensor float64 []",
        action: "Tensor int64 [2]",
        done: "Tensor bool []",
        seen: { words: ["Sequence", "Text object []"], marks: "Tensor float64 [None]" },
      },
    ]);
    assert.equal(found.features.boxes[0], "Sequence");
    assert.deepEqual(found.splits.train, [
      { id: 1, steps: steps[0], boxes: { name: [], corners: [] }, grid: [[1], [2, 3]] },
      { id: 2, steps: steps[1], boxes: { name: ["x"], corners: [[[1, 2]]] }, grid: [] },
    ]);
  });
}

{
  const [gray, rgb] = [onePixel(0, 8, [7]), onePixel(2, 8, [1, 2, 3])];
  const same = {
    gray,
    rgb,
    deep: onePixel(0, 16, [1, 2]),
    grayAlpha: onePixel(4, 8, [7, 9]),
    rgba: onePixel(6, 8, [1, 2, 3, 4]),
    palette: onePixel(3, 8, [0], { PLTE: [4, 5, 6], tRNS: [8] }),
  };
  const rows = [
    { ...same, either: rgb, mixed: gray },
    { ...same, either: JPEG, mixed: rgb },
  ];
  await loads("pictures get the dtype and the channels of their headers", rows, {}, ({ features, splits }) => {
    assert.deepEqual(
      [features.gray, features.deep, features.either, features.mixed],
      [
        "Image uint8 [None, None, 1]",
        "Image uint16 [None, None, 1]",
        "Image uint8 [None, None, 3]",
        "Tensor object []",
      ],
    );
    const { mixed, ...pictures } = splits.train[0];
    assert.equal(mixed, Buffer.from(gray).toString("latin1"));
    assert.deepEqual(
      mapValues(pictures, ([[pixel]]) => pixel),
      {
        gray: [7],
        rgb: [1, 2, 3],
        deep: [258],
        grayAlpha: [7, 9],
        rgba: [1, 2, 3, 4],
        palette: [4, 5, 6, 8],
        either: [1, 2, 3],
      },
    );
  });
}

{
  const row = (id) => ({
    id: BigInt(id),
    time: tensor(id + 1 / 3, { dtype: "float64" }),
    hash: tensor(2n ** 64n - 1n, { dtype: "uint64" }),
    wave: { kind: "tensor", dtype: "complex64", shape: [], data: Float32Array.of(id, 1) },
    small: tensor(1.5, { dtype: "bfloat16" }),
    steps: [{ word: "a" }, { word: "b" }],
  });
  const rows = [1, 2, 3, 4, 5, 6].map(row);
  const read = (id) => ({
    id,
    time: String(id + 1 / 3),
    hash: "18446744073709551615",
    wave: `(${id}+1j)`,
    small: "1.5",
  });
  const splits = ["train[:50%]", "train[4:]", "test"];
  const source = { train: rows, test: rows.slice(0, 1), none: [] };
  const isRead = (steps) => (found) => {
    const expected = [[1, 2, 3], [5, 6], [1]].map((ids) => ids.map((id) => ({ ...read(id), steps })));
    assert.deepEqual(Object.values(found.splits), expected);
    assert.deepEqual(found.counts, { train: 6, test: 1 });
  };
  await loads(
    "tfds.load takes slices, and every bit is kept",
    source,
    { splits, shards: 4 },
    isRead({ word: ["a", "b"] }),
  );
  const options = { splits, shards: 4, how: "data_source", fileFormat: "array-record" };
  await loads("tfds.data_source reads ArrayRecord shards", source, options, isRead([{ word: "a" }, { word: "b" }]));
}

const answers = askPython(
  new URL("read_tfds.py", import.meta.url),
  checks.map(({ request }) => request),
);
checks.forEach(({ title, check }, at) =>
  test(title, () => {
    assert.equal(answers[at].error, undefined);
    check(answers[at]);
  }),
);
