// TensorBoard's scalars. tests/oracle/starting-data.test.js compares them with what TensorFlow logs.
import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Event, open, toPlain } from "tfdata-wasm";
import { framed } from "../../../bench/jobs/framing.js";
import { assertFails, fixture, output } from "../../support/command.js";
import { collect } from "../../support/corpus.js";
import { folderWith, range } from "../../support/numbered.js";

const records = "scalars";
const event = (step, ...value) => framed(Event.encode({ wallTime: 10.5, step: BigInt(step), summary: { value } }));
const loss = (step) => event(step, { tag: "loss", simpleValue: step / 2 });
const log = (...events) => Buffer.concat([framed(Event.encode({ fileVersion: "brain.Event:2" })), ...events]);
const column = async (dataset, name) => (await collect(await dataset)).map((each) => toPlain(each[name]));

test("the command converts a log to CSV", async () => {
  const args = ["convert", fixture("../conversions/events"), "-", "--records", records, "--to", "csv"];
  const rows = (await output(args)).replaceAll(/,1\d{9}\.\d+,/g, ",TIME,");
  assert.equal(rows, "run,tag,step,wall_time,value\n.,loss,0,TIME,1.0\n.,loss,1,TIME,0.5\n.,loss,2,TIME,0.33333334\n");
});

test("a time that an Example would round may be left out instead", async (t) => {
  const out = join(folderWith(t, {}), "log.tfrecord");
  const args = ["convert", fixture("../conversions/events"), out, "--records", records];
  await assertFails(args, 1, /wall_time: float32 would round .*--round-floats.*leave it out with --drop/);
  await output([...args, "--drop", "wall_time"]);
  assert.deepEqual(await column(open(out), "step"), [[0n], [1n], [2n]]);
});

test("each folder of a tree is a run, and other files are passed over", async (t) => {
  const folder = folderWith(t, {
    "train/events.out.tfevents.1": log(loss(0)),
    "train/events.out.tfevents.2": log(loss(1)),
    "train/checkpoint": "model_checkpoint_path",
    "validation/lr=0.1/events.out.tfevents.1": log(loss(2)),
  });
  const dataset = await open(folder, { records });
  assert.deepEqual([dataset.records, dataset.warnings, await dataset.count()], [records, [], 3]);
  assert.deepEqual(await column(dataset, "run"), ["train", "train", "validation/lr=0.1"]);
  assert.deepEqual(toPlain(await dataset.get(1)), { run: "train", tag: "loss", step: 1n, wall_time: 10.5, value: 0.5 });
  await assert.rejects(open(folderWith(t, { "a.txt": "x" }), { records }), { message: /no TensorBoard log/ });
});

test("a tag's metadata holds for its later tensors, and a float64 is not rounded", async () => {
  const value = (tag, number, pluginName) => ({
    tag,
    tensor: { dtype: "DT_DOUBLE", doubleVal: [number] },
    ...(pluginName && { metadata: { pluginData: { pluginName } } }),
  });
  const bytes = log(
    event(0, value("a", 1, "scalars"), value("b", 2, "other")),
    event(1, value("a", 0.1), value("b", 3)),
  );
  assert.deepEqual(await column(open(bytes, { records }), "value"), [1, 0.1]);
});

test("selections, shards and streams work", async () => {
  const bytes = log(...range(3000).map(loss));
  const dataset = await open(bytes, { records });
  assert.deepEqual(await column(dataset.filter("value > 1498.5"), "step"), [2998n, 2999n]);
  const renamed = await open(bytes, { records, rename: { step: "value", value: "step" } });
  assert.deepEqual(
    await column(
      renamed.filter(({ value }) => value.data[0] === 3n),
      "step",
    ),
    [1.5],
  );
  assert.equal(new Set(await column(dataset.shuffle({ seed: 1 }), "step")).size, 3000);
  assert.deepEqual(await column(open(bytes, { records, shard: { index: 5, count: 2000 } }), "step"), [5n, 2005n]);
  assert.equal((await collect(await open(new Blob([bytes]).stream(), { records }))).length, 3000);
});

test("a log that is being written gives its complete events, with a warning", async (t) => {
  const files = { "a.tfevents": log(loss(0), loss(1).subarray(0, 20)), "b.tfevents": log().subarray(0, 5) };
  const folder = folderWith(t, { ...files, "c.tfevents": log(loss(7)) });
  const dataset = await open(folder, { records });
  appendFileSync(join(folder, "a.tfevents"), loss(1).subarray(20));
  assert.deepEqual(await column(dataset, "step"), [0n, 7n]);
  assert.deepEqual(
    dataset.warningDetails.map(({ reason, path }) => [reason, path]),
    Object.keys(files).map((name) => ["unfinished-write", join(folder, name)]),
  );
});

test("a damaged event is an error, or is skipped", async () => {
  const bytes = log(loss(0), Buffer.from(loss(1)).fill(0xff, 14, 15), loss(2));
  await assert.rejects(column(open(bytes, { records }), "step"), { code: "checksum", record: 2 });
  const skipping = await open(bytes, { records, onDamage: "skip" });
  assert.deepEqual([await column(skipping, "step"), skipping.problems.length], [[0n, 2n], 1]);
});

test("records that are not events are an error", async () => {
  const examples = await open(fixture("../conversions/boxes.tfrecord"), { records });
  await assert.rejects(examples.count(), { reason: "wrong-record-kind", record: 0 });
});
