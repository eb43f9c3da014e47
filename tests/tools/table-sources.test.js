// Parquet and Arrow files as pyarrow, Polars, DuckDB and pandas write them.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { exportDataset, open, toPlain, writeDataset } from "tfdata-wasm";
import { arrow, parquet } from "tfdata-wasm/parquet";
import { jsonLines, output } from "../support/command.js";
import { collect } from "../support/corpus.js";
import { serveFiles } from "../support/file-server.js";
import { scratchFolder } from "../support/writing.js";
import { askPython } from "./python.js";

const scratch = scratchFolder();
const rows = askPython("write_tables.py", { folder: scratch() });
const formats = [parquet, arrow];

const openTable = (name, options) => open(scratch(name), { formats, ...options });
const linesOf = async (dataset) => jsonLines(await text(exportDataset(await dataset, { format: "jsonl" })));
const idsOf = async (dataset) => (await linesOf(dataset)).map(({ id }) => id);
const numbered = readdirSync(scratch()).filter((name) => name.startsWith("numbered"));
const samples = ["numbered-snappy-1.0.parquet", "numbered-zstd-2.0.parquet", "numbered-lz4.feather", "numbered.arrows"];

test("every writer and every codec gives the rows that went in", async () => {
  assert.equal(numbered.length, 24);
  for (const name of numbered) {
    const dataset = await openTable(name);
    assert.equal(dataset.kind, name.endsWith(".parquet") ? "parquet" : "arrow");
    assert.deepEqual(await linesOf(dataset), rows, name);
    assert.deepEqual(await dataset.verify(), { ok: true, count: rows.length, problems: [] }, name);
  }
});

test("an element, a slice and a condition give the right rows, in any page and row group", async () => {
  for (const name of samples) {
    const dataset = await openTable(name);
    const elements = await collect(dataset);
    for (const index of [2999, 1699, 1700, 1701, 640, 0, 1025]) {
      assert.deepEqual(toPlain(await dataset.get(index)), toPlain(elements[index]), `${name} ${index}`);
      assert.deepEqual(await linesOf(dataset.slice(index, index + 3)), rows.slice(index, index + 3));
    }
    const expected = rows.filter((row) => row.name === "name 42");
    assert.deepEqual(await linesOf(dataset.filter('name == "name 42"')), expected);
    const shuffled = await linesOf(dataset.shuffle({ seed: 1 }).filter('name == "name 42"'));
    assert.notDeepEqual(shuffled, expected);
    assert.deepEqual(
      shuffled.toSorted((a, b) => a.id - b.id),
      expected,
    );
    const sizes = (await collect(dataset.batches({ size: 1300 }))).map(({ size }) => size);
    assert.deepEqual(sizes, [1300, 1300, 400]);
  }
});

test("shards are disjoint and complete, with fewer or more of them than row groups", async () => {
  for (const count of [2, 7]) {
    const shards = await Promise.all(
      Array.from({ length: count }, (_, index) => openTable(samples[0], { shard: { index, count } })),
    );
    const ids = [];
    for (const shard of shards) {
      const [total, last, own] = [await shard.count(), await shard.get(-1), await idsOf(shard)];
      assert.deepEqual([total, Number(toPlain(last).id)], [own.length, own.at(-1)]);
      ids.push(...own);
    }
    assert.deepEqual(
      ids.toSorted((a, b) => a - b),
      rows.map(({ id }) => id),
    );
  }
});

test("values and types pass unchanged between Parquet and Arrow, as pyarrow reads them", async () => {
  const none = { values: [], types: [] };
  // An Arrow stream is written with one layout of strings and lists, and Parquet has neither seconds nor a date64.
  const layouts = ["large_text", "viewed_text", "category", "large_list"];
  const cases = [
    ["types.parquet", "parquet", none],
    ["duckdb.parquet", "parquet", none],
    ["int96.parquet", "parquet", none],
    ["numbered-polars.parquet", "parquet", none],
    ["types.arrow", "arrow", { values: [], types: layouts }],
    ["types.parquet", "arrow", { values: [], types: layouts }],
    ["types.arrow", "parquet", { values: [], types: ["seconds", "date64", "time32"] }],
    ["layouts.arrows", "arrow", { values: [], types: ["runs", "views"] }],
    ["layouts.arrows", "parquet", { values: [], types: ["runs", "views"] }],
    ["dictionaries.arrows", "arrow", { values: [], types: ["word"] }],
  ];
  const pairs = [];
  for (const [name, format] of cases) {
    pairs.push([scratch(name), scratch(`copy-${name}.${format}`)]);
    await writeDataset(pairs.at(-1)[1], await openTable(name), { format, formats });
  }
  const found = askPython("write_tables.py", { pairs });
  assert.deepEqual(
    cases.map(([name, format], at) => [name, format, found[at]]),
    cases,
  );
});

test("times and decimals are text in JSON and CSV, and int64 and string in an element and an Example", async () => {
  const select = ["naive", "zoned", "date", "time", "duration", "decimal", "dates"];
  const dataset = await openTable("types.parquet", { select });
  assert.deepEqual(await linesOf(dataset), [
    {
      naive: "2024-02-29T13:05:09.123000",
      zoned: "2024-02-29T13:05:09.123Z",
      date: "2024-02-29",
      time: "13:05:09.123000",
      duration: "PT1.500S",
      decimal: "-0.05",
      dates: ["2024-02-29"],
    },
    Object.fromEntries(select.map((name) => [name, null])),
    {
      naive: "0001-01-01T00:00:00.000000",
      zoned: "1969-12-31T00:00:00.000Z",
      date: "1600-03-01",
      time: "00:00:00.000000",
      duration: "-PT0.001S",
      decimal: "12345.60",
      dates: [],
    },
  ]);
  const csv = await text(exportDataset(dataset, { format: "csv" }));
  assert.equal(
    csv.split("\n")[1],
    '2024-02-29T13:05:09.123000,2024-02-29T13:05:09.123Z,2024-02-29,13:05:09.123000,PT1.500S,-0.05,"[""2024-02-29""]"',
  );
  const { zoned, date, decimal } = await dataset.get(0);
  const milliseconds = Date.parse("2024-02-29T13:05:09.123Z");
  assert.deepEqual([zoned.data[0], date.data[0], toPlain(decimal)], [BigInt(milliseconds), 19782n, "-0.05"]);
  await writeDataset(scratch("times.tfrecord"), dataset, { format: "tfrecord" });
  const [first, second] = await linesOf(open(scratch("times.tfrecord")));
  assert.deepEqual([first.zoned, first.date, first.decimal, second], [[milliseconds], [19782], ["-0.05"], {}]);
});

test("an INT96 timestamp that nanoseconds cannot hold is refused, and does not wrap around", async () => {
  await assert.rejects(linesOf(openTable("distant.parquet")), { code: "unsupported", field: "naive", record: 2 });
});

test("folders named key=value give columns, and Spark's side files are passed over", async () => {
  mkdirSync(scratch("by-folder/_temporary"));
  for (const name of ["_SUCCESS", "._SUCCESS.crc", "year=2023/.part-0.parquet.crc", "_temporary/part-1.parquet"]) {
    writeFileSync(scratch("by-folder", name), "");
  }
  const expected = [
    { id: 0, year: 2023, city: "a/b=c" },
    { id: 2, year: 2024, city: "007" },
    { id: 1, year: 2024, city: null },
  ];
  const dataset = await openTable("by-folder");
  assert.deepEqual([await linesOf(dataset), dataset.warnings], [expected, []]);
  assert.deepEqual(await linesOf(openTable("by-folder/year=*/*/*.parquet")), expected);
  assert.deepEqual(await idsOf(dataset.filter("year == 2024")), [2, 1]);
});

test("schemas are merged where nothing is lost, and otherwise refused with the column and both files", async () => {
  const both = (...names) =>
    open(
      names.map((name) => scratch(`schema-${name}.parquet`)),
      { formats },
    );
  assert.deepEqual(await linesOf(both("a", "b")), [
    { id: 1, score: 2, tags: [], note: null },
    { id: 2 ** 40, score: 0.5, tags: ["x"], note: "new" },
  ]);
  const times = (await linesOf(both("ms", "ns"))).map(({ at }) => at);
  assert.deepEqual(times, ["1970-01-01T00:00:01.500000000", "1970-01-01T00:00:00.000000007"]);
  const conflict = /schema-text\.parquet: id: it is string here, but int32 in .*schema-a\.parquet/;
  await assert.rejects(both("a", "text"), { code: "mismatch", message: conflict });
  const rounding = /schema-inexact\.parquet: record 0: score: .*schema-b\.parquet.*9007199254740993/;
  await assert.rejects(linesOf(both("b", "inexact")), { code: "mismatch", message: rounding });
});

test("a server sends only the footer, the columns and the row groups that are needed", async (t) => {
  for (const name of ["wide.parquet", "wide.arrow"]) {
    const file = readFileSync(scratch(name));
    const { url, requests } = await serveFiles(t, { [name]: file });
    const share = async (work, options) => {
      requests.length = 0;
      await work(await open(new URL(name, url).href, { formats, ...options }));
      return requests.reduce((sum, { sent }) => sum + sent, 0) / file.length;
    };
    assert.ok((await share(async (all) => assert.equal(await all.count(), 20_000))) < 0.02);
    assert.ok((await share(async (ids) => assert.equal((await idsOf(ids)).length, 20_000), { select: ["id"] })) < 0.1);
    assert.ok(
      (await share(async (ids) => assert.equal((await idsOf(ids)).length, 20_000), { drop: ["payload"] })) < 0.1,
    );
    assert.ok((await share(async (all) => assert.deepEqual(await idsOf(all.slice(-2)), [19_998, 19_999]))) < 0.15);
    assert.ok((await share(async (all) => assert.deepEqual(await idsOf(all.filter("id == 9000")), [9000]))) < 0.25);
    requests.length = 0;
    assert.match(await output(["info", new URL(name, url).href]), /count +20000\n[^]*payload +string/);
    assert.ok(requests.reduce((sum, { sent }) => sum + sent, 0) < file.length / 20);
  }
});

test("a nested field that is left out is not read from Parquet, and the others stay as they are", async (t) => {
  const last = { reward: 0.5, observation: { state: [1, 2] } };
  const stepsOf = (id) => [{ reward: 0.5, observation: { state: [id] } }, null, last];
  const expected = Array.from({ length: 1000 }, (_, id) => ({ steps: stepsOf(id), id }));
  const drop = ["steps.observation.image"];
  const file = readFileSync(scratch("episodes.parquet"));
  const { url, requests } = await serveFiles(t, { "episodes.parquet": file });
  assert.deepEqual(await linesOf(open(new URL("episodes.parquet", url).href, { formats, drop })), expected);
  assert.ok(requests.reduce((sum, { sent }) => sum + sent, 0) < file.length / 10);
  assert.deepEqual(await linesOf(openTable("episodes.arrow", { drop })), expected);

  const paths = ["episodes.parquet", "other-episodes.parquet"].map((name) => scratch(name));
  const rewards = await linesOf((await open(paths, { formats, select: ["steps.reward"] })).slice(999));
  assert.deepEqual(rewards, [{ steps: [{ reward: 0.5 }, null, { reward: 0.5 }] }, { steps: [{ reward: null }, null] }]);
});

test("a Blob, a stream and standard input are read too", async () => {
  for (const name of samples) {
    const bytes = readFileSync(scratch(name));
    assert.deepEqual(await linesOf(open(new Blob([bytes]), { formats })), rows);
    assert.deepEqual(await linesOf(open(Readable.from([bytes.subarray(0, 5), bytes.subarray(5)]), { formats })), rows);
  }
  const input = readFileSync(scratch("dictionaries.arrows"));
  const words = jsonLines(await output(["cat", "-", "--where", 'word != "b"'], { input }));
  assert.deepEqual(words, [{ word: "a" }, { word: "a" }, { word: "c" }]);
  const dataset = await openTable("dictionaries.arrows");
  assert.deepEqual([toPlain(await dataset.get(3)), toPlain(await dataset.get(2))], [{ word: "c" }, { word: "b" }]);
});

test("a page that fails its checksum is reported where it is, and the other row groups are kept", async () => {
  const bytes = readFileSync(scratch("checksums.parquet"));
  bytes[bytes.indexOf(Buffer.from(BigInt64Array.of(1500n, 1501n).buffer))] ^= 1;
  const dataset = await open({ path: "flipped.parquet", content: bytes }, { formats });
  await assert.rejects(collect(dataset), { code: "checksum", path: "flipped.parquet", record: 1000, field: "id" });
  const { ok, count, problems } = await dataset.verify();
  assert.deepEqual([ok, count, problems.map(({ code }) => code)], [false, 2000, ["checksum"]]);
  const kept = await idsOf(open(bytes, { formats, onDamage: "skip" }));
  assert.deepEqual([kept.length, kept[999], kept[1000]], [2000, 999, 2000]);
});

test("a cut or a flipped bit never gives a fault of the package, and an error names the file and a location", async () => {
  const codes = ["truncated", "checksum", "malformed", "unsupported", "limit", "unknown-format"];
  for (const path of ["types.parquet", "types.arrow", "numbered-none-1.0.parquet", "layouts.arrows"]) {
    const whole = readFileSync(scratch(path));
    const read = async (content) => linesOf(open({ path, content }, { formats }));
    for (const length of [0, 7, 100, whole.length >> 1, whole.length - 9]) {
      await assert.rejects(read(whole.subarray(0, length)), { code: "truncated", path }, `${path} ${length}`);
    }
    for (let step = 1; step < 100; step++) {
      const [content, at] = [Buffer.from(whole), Math.floor((step * whole.length) / 100)];
      content[at] ^= 1 << (step % 8);
      await read(content).catch(({ code, message, offset, record, ...error }) => {
        assert.ok(codes.includes(code) && error.path === path, `${path} ${at}: ${message}`);
        assert.ok(code !== "malformed" || (offset ?? record) !== undefined, `${path} ${at}: ${message}`);
      });
    }
  }
});

test("a small file that expands beyond a limit is refused", async () => {
  for (const name of ["bomb.parquet", "bomb.arrow"]) {
    const read = (limits) => linesOf(openTable(name, { limits }));
    await assert.rejects(read({ recordBytes: 20 << 20 }), { code: "limit", reason: "record-limit" });
    await assert.rejects(read({ elementBytes: 1 << 20 }), { code: "limit", reason: "element-limit" });
  }
});
