// Parquet's values are checked by other readers, in tests/tools.
import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { exportDataset, open, tensor, toNpy, writeTfRecord } from "tfdata-wasm";
import { assertFails, fixture, jsonLines, output, scratchFolder, tfdata } from "../../support/command.js";
import { JPEG, PNG } from "../../support/pictures.js";

const cwd = scratchFolder();
const at = (...names) => join(cwd, ...names);
const run = (...args) => output(args, { cwd });

await writeTfRecord(at("rows"), [
  { id: 2n ** 60n + 1n, score: Float32Array.of(NaN, 1.5), blob: [Uint8Array.of(255)], name: "=1+1" },
  { id: 2n, score: Float32Array.of(), blob: ["a"] },
]);

test("plain JSON has no tags, and single values stand alone", async () => {
  assert.equal(
    await run("cat", "--plain", "rows"),
    '{"blob":"/w==","id":1152921504606846977,"name":"=1+1","score":[null,1.5]}\n{"blob":"YQ==","id":2,"name":null,"score":[]}\n',
  );
});

test("escapeFormulas: false leaves text as it is", async () => {
  const dataset = await open(at("rows"), { select: ["name"] });
  assert.match(
    await new Response(exportDataset(dataset, { format: "csv", escapeFormulas: false })).text(),
    /^name\n=1\+1\n/,
  );
});

test("the format and the compression follow the extension", async () => {
  await run("convert", "rows", "copy.tfrecord.gz");
  assert.equal((await open(at("copy.tfrecord.gz"))).compression, "gzip");
  await run("convert", "rows", "copy.parquet");
  assert.equal(readFileSync(at("copy.parquet"), "latin1").slice(-4), "PAR1");
  await assertFails(["convert", "rows", "copy.bin"], 2, /--to is needed/, { cwd });
});

test("convert says which kinds it chose for a CSV file", async () => {
  writeFileSync(at("sheet.csv"), "id;price\r\n1;2,5\r\n");
  assert.match((await tfdata(["convert", "sheet.csv", "sheet.tfrecord"], { cwd })).stderr, /id=int64, price=float32/);
  assert.equal(await run("cat", "sheet.tfrecord"), '{"id":[1],"price":[2.5]}\n');
});

test("convert refuses a message type for text", async () => {
  writeFileSync(at("times.csv"), "short,time\n0.1,0.5\n1.234567,1700000000.123\n");
  await assertFails(["convert", "times.csv", "no.tfrecord", "--records", "TensorProto"], 2, /do not apply/, { cwd });
});

test("Parquet refuses a feature that changes kind, and a shard without declared features", async () => {
  await writeTfRecord(at("mixed"), [{ a: 1n }, { a: 2n }, { a: "x" }]);
  await assertFails(["convert", "mixed", "no.parquet"], 1, /record 2.*a: .*--drop/, { cwd });
  assert.match(
    (await tfdata(["convert", "rows", "no.parquet", "--shard", "0/2"], { cwd })).stderr,
    /^error: .*--parse/,
  );
  assert.ok(!existsSync(at("no.parquet")));
});

test("npy writes a field whose lengths differ as its values and its row splits", async () => {
  await run("convert", "rows", "arrays", "--to", "npy", "--select", "id,score");
  const arrays = {
    id: tensor([[2n ** 60n + 1n], [2n]]),
    "score.row_splits": tensor([0n, 2n, 2n]),
    "score.values": tensor([NaN, 1.5]),
  };
  assert.deepEqual(
    readdirSync(at("arrays")),
    Object.keys(arrays).map((name) => `${name}.npy`),
  );
  for (const [name, array] of Object.entries(arrays))
    assert.ok(readFileSync(at("arrays", `${name}.npy`)).equals(toNpy(array)), name);
});

test("each picture is written unchanged, under a name that does not come from a record", async () => {
  const file_name = "../../outside.jpg";
  await writeTfRecord(at("frames"), [
    { frames: [JPEG, PNG], file_name },
    { frames: [JPEG], file_name },
  ]);
  await run("convert", "frames", "pictures", "--to", "pictures");
  const lines = jsonLines(readFileSync(at("pictures/metadata.jsonl"), "utf8"));
  const names = ["00000000-0000.jpg", "00000000-0001.png", "00000001-0000.jpg"];
  assert.deepEqual(readdirSync(at("pictures")), [...names, "metadata.jsonl"]);
  assert.deepEqual(
    lines.map((line) => [line.file_name, line.file_name_stored]),
    names.map((name) => [name, file_name]),
  );
  assert.deepEqual(
    names.map((name) => new Uint8Array(readFileSync(at("pictures", name)))),
    [JPEG, PNG, JPEG],
  );
  await assertFails(["convert", "rows", "none", "--to", "pictures"], 1, /no field holds/, { cwd });
});

test("a TFDS split is exported after one of its keys is dropped", async () => {
  const pets = [fixture("../conversions/encoded-tensors"), "--split", "train", "--drop", "image,id"];
  const [line] = jsonLines(await run("cat", "--plain", ...pets));
  assert.deepEqual(Object.keys(line), ["depth", "label", "t"]);
});
