// tests/tools/table-sources.test.js has the files that other tools write.
import assert from "node:assert/strict";
import { copyFileSync, cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { open, toPlain, writeDataset } from "tfdata-wasm";
import { arrow, parquet } from "tfdata-wasm/parquet";
import { assertFails, fixture, jsonLines, output } from "../../support/command.js";
import { readPlain, scratchFolder } from "../../support/writing.js";

const scratch = scratchFolder();
const formats = [parquet, arrow];
const table = (name) => fixture(`../tables/${name}`);
const nested = table("save-nested.parquet");

test("the Parquet files of the first release open whole", async () => {
  for (const name of ["save-nested", "save-ragged", "tfrecord-example", "tfrecord-sequence-example"]) {
    const { count } = JSON.parse(readFileSync(fixture(`${name}/expected.json`), "utf8"));
    assert.equal((await readPlain(table(`${name}.parquet`), { formats })).length, count, name);
  }
  const ragged = await output(["cat", table("save-ragged.parquet")]);
  assert.deepEqual(jsonLines(ragged), jsonLines(await output(["cat", fixture("save-ragged/dataset")])));
});

test("without its plug-in, the error says what to pass", async () => {
  await assert.rejects(open(nested), {
    message: /import \{ parquet \} from "tfdata-wasm\/parquet".*formats: \[parquet\]/,
  });
  await assert.rejects(open(table("saved"), { formats: [parquet] }), { message: /formats: \[arrow\]/ });
});

test("a plug-in that loads on demand is loaded only for its own format", async () => {
  let loads = 0;
  const lazy = [{ name: "parquet", load: async () => (loads++, parquet) }];
  await open(fixture("tfrecord-example/data.tfrecord"), { formats: lazy });
  assert.equal(loads, 0);
  assert.equal(await (await open(nested, { formats: lazy })).count(), 3);
});

test("the spec shows the columns, and options that would declare them are refused", async () => {
  const { spec } = await open(table("saved"), { formats });
  assert.deepEqual(spec.fields.l, { kind: "tensor", dtype: "int64", shape: [] });
  for (const options of [{ features: { a: "int64" } }, { records: "example" }, { spec }]) {
    await assert.rejects(open(nested, { formats, ...options }), {
      code: "invalid-argument",
      message: /does not apply/,
    });
  }
});

test("a folder from save_to_disk is the files that its state lists", async () => {
  cpSync(table("saved"), scratch("saved"), { recursive: true });
  copyFileSync(scratch("saved/data-00000-of-00002.arrow"), scratch("saved/cache-0123.arrow"));
  assert.deepEqual(
    (await readPlain(scratch("saved"), { formats })).map(({ t }) => t),
    ["a", "b", "c"],
  );
  rmSync(scratch("saved/data-00001-of-00002.arrow"));
  await assert.rejects(open(scratch("saved"), { formats }), { code: "incomplete", message: /data-00001-of-00002/ });
});

test("a cut file among others fails a pass, and is skipped on request", async () => {
  mkdirSync(scratch("parts"));
  copyFileSync(nested, scratch("parts/part-0.parquet"));
  writeFileSync(scratch("parts/part-1.parquet"), readFileSync(nested).subarray(0, 500));
  await assertFails(["count", scratch("parts")], 1, /part-1\.parquet: at byte 500: .*cut short/);
  assert.equal(await output(["count", scratch("parts"), "--skip-damage"]), "3\n");
});

test("a failed download and a Delta Lake table are named as what they are", async () => {
  writeFileSync(scratch("pointer.parquet"), "version https://git-lfs.github.com/spec/v1\n");
  await assertFails(["count", scratch("pointer.parquet")], 1, /Git LFS pointer/);
  mkdirSync(scratch("delta/_delta_log"), { recursive: true });
  copyFileSync(nested, scratch("delta/part-0.parquet"));
  await assertFails(["count", scratch("delta")], 1, /Delta Lake/);
});

test("two Arrow streams in one file are refused, and not read as the first alone", async () => {
  await writeDataset(scratch("one.arrow"), await open(table("saved"), { formats }), { format: "arrow" });
  const bytes = readFileSync(scratch("one.arrow"));
  const both = await open(Buffer.concat([bytes, bytes]), { formats });
  assert.equal(toPlain(await both.get(2)).t, "c");
  await assert.rejects(both.count(), { code: "malformed", offset: bytes.length });
});

test("a schema that exhausts the decoder's stack is a limit, and the next file is read as usual", async () => {
  // In Thrift's compact protocol, this is a list of 50,001 schema elements, each the only child of the one before.
  const group = "3502180161150200";
  const footer = Buffer.from(`150219fcd18603${group.repeat(50_000)}15022502180161001600190c00`, "hex");
  const content = Buffer.concat([
    Buffer.from("PAR1"),
    footer,
    Buffer.from(Uint32Array.of(footer.length).buffer),
    Buffer.from("PAR1"),
  ]);
  await assert.rejects(open({ path: "deep.parquet", content }, { formats }), { code: "limit", path: "deep.parquet" });
  assert.equal((await readPlain(nested, { formats })).length, 3);
});
