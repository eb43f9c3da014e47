// With the option `jobs`, every result is that of one thread: the bytes, the warnings, the problems and the error.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { diffDatasets, inferSchema, open, saveDataset, tensor, writeDataset, writeTfRecord } from "tfdata-wasm";
import { arrayRecord } from "tfdata-wasm/array-record";
import { parquet } from "tfdata-wasm/parquet";
import { scratchFolder } from "../../support/command.js";
import { range } from "../../support/numbered.js";

const folder = scratchFolder();
const at = (name) => join(folder, name);
const formats = [arrayRecord, parquet];

// One file is divided at about every megabyte, so this makes several partitions.
const COUNT = 6000;
const noise = (id) => createHash("sha512").update(String(id)).digest("base64").repeat(6);
// The scores cancel out, so a sum in another order would have other digits.
const score = (id) => Float32Array.of([1e20, 0.5, -1e20, 0.25][id % 4]);
const rows = range(COUNT).map((id) => ({
  id: BigInt(id),
  score: score(id),
  text: noise(id),
  ...(id > 4000 && { late: Array((id % 3) + 1).fill("a") }),
}));
const lines = (name, header, line) => writeFileSync(at(name), [...header, ...range(COUNT).map(line), ""].join("\n"));
const csvLine = (id) => `${id},${id === 5000 ? 0.5 : id % 7},"${noise(id)}${id % 11 ? "" : '\n""x"",'}"`;
const jsonLine = (id) =>
  JSON.stringify({ id, ...(id > 4000 && { late: [1] }), score: id === 5000 ? 0.5 : 1, text: noise(id) });

await writeTfRecord(at("one"), rows);
await writeTfRecord(at("shards"), rows, { shards: 5, compression: "gzip" });
await saveDataset(
  at("saved"),
  rows.map(({ id, score, text }) => ({ id: tensor(id), score: tensor(score), text: tensor(text) })),
  { shards: 3 },
);
await writeDataset(at("tables"), await open(at("one")), { format: "parquet", formats, shards: 3 });
await writeDataset(at("one.parquet"), await open(at("one")), { format: "parquet", formats });
await writeDataset(at("one.array_record"), await open(at("one")), { format: "array-record", formats });
lines("rows.csv", ["id,score,text"], csvLine);
lines("rows.jsonl", [], jsonLine);

function damage(path, from = path) {
  const bytes = readFileSync(from);
  writeFileSync(path, bytes.fill(7, Math.floor(bytes.length * 0.8), Math.floor(bytes.length * 0.8) + 2));
}
damage(at("damaged"), at("one"));
await writeTfRecord(at("damaged-shards"), rows, { shards: 4 });
for (const name of readdirSync(at("damaged-shards")).slice(2)) damage(join(at("damaged-shards"), name));
await writeTfRecord(
  at("two-kinds"),
  rows.map((row, id) => ({ ...row, id: id < 5000 ? row.id : "text" })),
  { shards: 1 },
);
await writeTfRecord(
  at("floats"),
  rows.slice(0, 10).map((row) => ({ ...row, id: row.score })),
);
lines("broken.csv", ["id,score,text"], (id) => (id === 5500 ? "1,2,3,4" : csvLine(id)));
lines("stray.csv", ["id,score,text"], (id) => (id === 5500 ? "1,n/a,x" : csvLine(id)));
lines("broken.jsonl", [], (id) => (id === 5500 ? "{" : jsonLine(id)));
lines("mixed.jsonl", [], (id) => JSON.stringify({ id: id < 3072 ? id : "text", text: noise(id) }));

const digest = (bytes) => createHash("sha256").update(bytes).digest("hex");

/** A stream keeps what was written before an error. */
async function written(source, options) {
  const hash = createHash("sha256");
  const isFolder = options.shards || ["tfds", "npy", "huggingface"].includes(options.format) || !source.kind;
  const target = isFolder ? new Map() : new WritableStream({ write: (bytes) => void hash.update(bytes) });
  const result = await writeDataset(target, source, { ...options, formats }).catch((error) => error.message);
  return [result, isFolder ? [...target].map(([path, bytes]) => [path, digest(bytes)]).sort() : hash.digest("hex")];
}

let comparisons = 0;

/** Returns the result, which must be that of one thread. Two and three threads take turns. */
async function sameWithThreads(names, work, options) {
  const results = [];
  for (const jobs of [1, 2 + (comparisons++ % 2)]) {
    const source = Array.isArray(names) ? names.map(at) : at(names);
    const dataset = await open(source, { formats, jobs, ...options });
    const result = await work(dataset).catch((error) => error.message);
    results.push({ result, warnings: dataset.warnings, problems: dataset.problems });
    assert.deepEqual(results.at(-1), results[0], `with ${jobs} jobs`);
  }
  return results[0];
}

const SINKS = [
  { format: "jsonl" },
  { format: "csv" },
  { format: "parquet" },
  { format: "arrow" },
  { format: "tfrecord", compression: "snappy", shards: 2 },
  { format: "array-record" },
  { format: "tfds" },
];

for (const name of ["one", "shards", "saved", "tables", "one.parquet", "one.array_record", "rows.csv", "rows.jsonl"]) {
  test(`${name} is written with the same bytes`, async () => {
    for (const sink of SINKS) {
      // TFDS cannot hold a field that some elements lack.
      const options = sink.format === "tfds" && { select: ["id", "score", "text"] };
      const { result } = await sameWithThreads(name, (dataset) => written(dataset, sink), options);
      assert.equal(result[0].count, COUNT, `${sink.format}: ${result[0]}`);
    }
  });

  test(`${name} has the same count, verification and summary, also with a condition`, async () => {
    const { result } = await sameWithThreads(name, async (dataset) => {
      const some = dataset.filter("id >= 5000 || id == 7");
      const summaries = [await dataset.summary(), await some.summary()];
      return [
        await dataset.verify(),
        await dataset.filter("id < 10").count(),
        summaries,
        await written(some, SINKS[3]),
      ];
    });
    assert.deepEqual([result[0].count, result[1], ...result[2].map(({ count }) => count)], [COUNT, 10, COUNT, 1001]);
  });
}

const SELECTIONS = {
  "a split": (dataset) => dataset.filter("id > 5").split({ train: 3, test: 1 }, { seed: 1 }),
  "a shuffle and a slice": (dataset) => dataset.shuffle({ seed: 1 }).slice(10, -10).filter("id > 100"),
  "a condition on the index": (dataset) => dataset.filter("$index >= 3000"),
  "a function": (dataset) => dataset.filter(({ id }) => id.data[0] % 2n === 0n),
  "an exploded field": (dataset) => dataset.explode("late").filter("item_index == 0"),
  "a projection": (dataset) =>
    dataset.replace("id", new Map([[5000, -1]])).project({ drop: ["score"], rename: { id: "n" } }),
  "a condition on a late field": (dataset) => dataset.filter("len(late) == 2"),
};
for (const [title, select] of Object.entries(SELECTIONS)) {
  test(`${title} is written with the same bytes`, async () => {
    for (const [name, format] of [
      ["one", "parquet"],
      ["shards", "jsonl"],
      ["one", "tfrecord"],
    ]) {
      const { result } = await sameWithThreads(name, (dataset) => written(select(dataset), { format }));
      assert.ok(result[0].count > 500, result[0]);
    }
  });
}

const TROUBLE = [
  ["damaged", {}, /checksum/],
  ["damaged", { onDamage: "skip" }, /"count":5999/],
  ["damaged-shards", {}, /checksum/],
  ["damaged-shards", { onDamage: "skip" }, /"count":5998/],
  ["two-kinds", {}, /id is both int64 and string/],
  [["one", "floats"], {}, /id is both int64 and float32/],
  ["shards", { select: ["id", "scroe"] }, /closest name is \\"score/],
  ["broken.csv", {}, /has 4 cells/],
  ["broken.csv", { onDamage: "skip" }, /"count":5999/],
  ["stray.csv", {}, /does not fit the numbers/],
  ["broken.jsonl", {}, /line 5501/],
  ["mixed.jsonl", {}, /line 3073/],
];
for (const [name, options, expected] of TROUBLE) {
  test(`${name} with ${JSON.stringify(options)} gives the same reports`, async () => {
    const works = [
      (dataset) => dataset.verify(),
      (dataset) =>
        dataset
          .summary()
          .then((summary) =>
            digest(JSON.stringify(summary, (_, value) => (typeof value === "bigint" ? `${value}` : value))),
          ),
      ...["jsonl", "arrow", "tfrecord"].map((format) => (dataset) => written(dataset, { format })),
    ];
    const results = [];
    for (const work of works) results.push(await sameWithThreads(name, work, options));
    assert.match(JSON.stringify(results), expected);
  });
}

test("a condition that nothing matches, or that names no field, is reported once", async () => {
  const { result } = await sameWithThreads("shards", async (dataset) => {
    const none = dataset.filter("id < 0");
    return [
      await none.count(),
      none.warnings,
      await dataset
        .filter("idd < 0")
        .count()
        .catch(({ reason }) => reason),
    ];
  });
  assert.deepEqual(result, [0, ["No element matches the condition id < 0."], "unknown-field"]);
});

test("a comparison and a schema are the same", async () => {
  const other = await open(at("damaged"), { onDamage: "skip", jobs: 2 });
  const { result } = await sameWithThreads("one", async (dataset) => [
    await diffDatasets(dataset, other),
    await inferSchema(dataset),
  ]);
  assert.deepEqual([result[0].equal, result[0].differences[0].index > 4000], [false, true]);
});

test("jobs is a whole number or auto", async () => {
  await assert.rejects(open(at("one"), { jobs: 0 }), { code: "invalid-argument", field: "jobs" });
  assert.equal(await (await open(at("one"), { jobs: "auto" })).count(), COUNT);
});
