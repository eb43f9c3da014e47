// TensorFlow runs the code that loaderCode writes, and must get the dataset's elements from it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { loaderCode, open, writeTfRecord } from "tfdata-wasm";
import { scratchFolder } from "../support/command.js";
import {
  collect,
  datasetCase,
  datasetCases,
  digestOf,
  expectedDigest,
  extraDatasetCases,
  jsonLine,
  toCorpusJson,
} from "../support/corpus.js";

const { TF_PYTHON } = process.env;
assert.ok(TF_PYTHON, "TF_PYTHON must be set");

const scratch = scratchFolder();
const HOSTILE = `"); raise SystemExit #'\\{0}%d\n\r\x1b\u2028\u202e😀`;

async function oddCases() {
  const shards = join(scratch, "shards [%s]");
  mkdirSync(shards);
  for (let index = 0; index < 12; index++) {
    const rows = [{ [HOSTILE]: BigInt(index), [`mixed ${HOSTILE}`]: index % 2 ? 1n : "one" }];
    await writeTfRecord(join(shards, `part-${String(index).padStart(5, "0")}-of-00012`), rows);
  }
  const copies = { [HOSTILE]: "save-gzip", "run[1]": "save-range", unfinished: "distributed-none" };
  for (const [name, original] of Object.entries(copies)) {
    cpSync(datasetCase(original).path, join(scratch, name), { recursive: true });
  }
  rmSync(join(scratch, "unfinished/DONE"));
  await writeTfRecord(join(scratch, "repacked"), await open(datasetCase("tfrecord-unpacked").path));
  return [
    { name: "tfrecord-unpacked, written again", path: join(scratch, "repacked"), count: 3 },
    { ...datasetCase("save-range"), name: "a path that looks like a pattern", path: join(scratch, "run[1]") },
    { name: "names that look like code", path: shards, count: 12, unparsed: `mixed ${HOSTILE}` },
    { ...datasetCase("save-gzip"), name: "a path that looks like code", path: join(scratch, HOSTILE) },
    { ...datasetCase("distributed-none"), name: "an unfinished snapshot", path: join(scratch, "unfinished") },
  ];
}

const cases = [...datasetCases(), ...extraDatasetCases(), ...(await oddCases())].filter(({ error }) => !error);
const codes = {};
for (const { name, path } of cases) codes[name] = await loaderCode(await open(path));
const results = JSON.parse(
  execFileSync(TF_PYTHON, [join(import.meta.dirname, "run_loaders.py")], {
    input: JSON.stringify(codes),
    maxBuffer: Infinity,
    timeout: 1_200_000,
  }),
);

/** Parsing keeps the values, but not whether a feature was absent or empty, nor its rank. */
function valuesByName({ dict }, unparsed) {
  const valuesOf = (json) => {
    if (json?.tuple) return json.tuple.map(valuesOf).join("");
    if (json?.ragged) return valuesOf(json.ragged.values);
    return json?.hex ?? json?.strings.map((string) => `${string},`).join("") ?? "";
  };
  const entries = Object.entries(dict).map(([name, json]) => [name, valuesOf(json)]);
  return new Map(entries.filter(([name, values]) => values && name !== unparsed));
}

for (const expected of cases) {
  test(expected.name, async () => {
    const { elements, error } = results[expected.name];
    // Protobuf lets a list be partly packed, but TensorFlow's parsing ops do not, whatever the code.
    if (expected.name === "tfrecord-unpacked") return assert.match(error, /Key: ints\. +Can't parse/);
    assert.equal(error, undefined, `${error}\n${codes[expected.name]}`);
    assert.equal(elements.length, expected.count);
    const dataset = await open(expected.path);
    if (dataset.records !== "example" && dataset.records !== "sequence-example") {
      return assert.equal(digestOf(elements.map(jsonLine), expected.ordered), expectedDigest(expected));
    }
    const isExample = dataset.records === "example";
    const ours = (await collect(dataset)).map((row) => (isExample ? [row] : [row.context, row.featureLists]));
    const theirs = elements.map((json) => (isExample ? [json] : json.tuple));
    assert.deepEqual(
      theirs.map((parts) => parts.map((part) => valuesByName(part))),
      ours.map((parts) => parts.map((part) => valuesByName(toCorpusJson(part), expected.unparsed))),
    );
  });
}

test("plain Dataset.load is used wherever it works", () => {
  const byFile = Object.keys(codes).filter((name) => codes[name].includes("_SnapshotChunkDataset"));
  const refused = ["save-checkpointed", "save-checkpointed-gaps", "save-snappy-large-element"];
  assert.deepEqual(byFile, [
    ...refused,
    "a path that looks like a pattern",
    "a path that looks like code",
    "an unfinished snapshot",
  ]);
});
