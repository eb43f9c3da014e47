// Converts every dataset that TensorFlow wrote to JSON lines and back.
import assert from "node:assert/strict";
import { test } from "node:test";
import { exportDataset, fromJsonLines, loaderCode, open, toPlain } from "tfdata-wasm";
import {
  collect,
  datasetCase,
  datasetCases,
  digestOf,
  expectedDigest,
  inMemory,
  linesOf,
} from "../../support/corpus.js";

/** The JSON has only one NaN, so the payloads of these cases' NaNs are lost. */
const WITH_NAN = ["save-floats", "save-float8", "save-ragged-dtypes", "tfrecord-example"];

const describesItself = ({ kind, spec }) =>
  kind === "tfrecord" || (spec && !JSON.stringify(spec).includes('"variant"'));

for (const expected of datasetCases().filter((found) => !found.error && describesItself(found))) {
  test(expected.name, async () => {
    const dataset = await open(expected.path);
    const lines = await new Response(exportDataset(dataset)).blob();
    const back = await collect(fromJsonLines(lines, { spec: dataset.spec ?? undefined }));
    if (WITH_NAN.includes(expected.name)) assert.deepEqual(toPlain(back), toPlain(await collect(dataset)));
    else assert.equal(digestOf(await linesOf(back), expected.ordered), expectedDigest(expected));
  });
}

test("CSV takes its columns from the spec, even with no elements", async () => {
  const csv = async (name) => new Response(exportDataset(await open(datasetCase(name).path), { format: "csv" })).text();
  assert.match(
    await csv("save-nested"),
    /^a\.inner\.b,none,point\.y,point\.x,point\.label,z\[0\],z\[1\]\[0\]\n40,,0,10,"0",20,30\n/,
  );
  assert.match(await csv("save-no-elements"), /^.+\n$/);
});

test("a variant is one cell of CSV, and an optional is never a line of plain JSON itself", async () => {
  const exported = async (name, options) =>
    new Response(exportDataset(await open(datasetCase(name).path), options)).text();
  assert.match(await exported("save-compressed-elements", { format: "csv" }), /^value\n"\[0,""0"",0\.0,/);
  assert.match(await exported("save-optional-narrow-dtypes", { plain: true }), /^{"value":{"float8":/);
  assert.equal(await exported("tfrecord-empty", { format: "csv" }), "");
});

test("loaderCode asks for a path where the bytes have none", async () => {
  const code = await loaderCode(await open(inMemory(datasetCase("tfrecord-gzip").path)));
  assert.match(code, /^# Give the path.*\nfiles = \["data\.tfrecord"\]$/m);
});
