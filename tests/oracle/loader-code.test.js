// TensorFlow runs the code that loaderCode writes, and must get the dataset's elements from it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { deflateSync, gzipSync } from "node:zlib";
import { loaderCode, open, writeTfRecord } from "tfdata-wasm";
import { example, framed, idFile, intFeature, snappyBlock } from "../node/reading/files.js";
import { COMMAND, scratchFolder } from "../support/command.js";
import {
  collect,
  datasetCase,
  datasetCases,
  digestOf,
  expectedDigest,
  extraDatasetCases,
  jsonLine,
  linesOf,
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
  const unpacked = await open(datasetCase("tfrecord-unpacked").path);
  await writeTfRecord(join(scratch, "repacked"), unpacked, { features: { ints: "int64", floats: "float32" } });
  return [
    { name: "tfrecord-unpacked, written again", path: join(scratch, "repacked"), count: 3 },
    { ...datasetCase("save-range"), name: "a path that looks like a pattern", path: join(scratch, "run[1]") },
    { name: "names that look like code", path: shards, count: 12, unparsed: `mixed ${HOSTILE}` },
    { ...datasetCase("save-gzip"), name: "a path that looks like code", path: join(scratch, HOSTILE) },
    { ...datasetCase("distributed-none"), name: "an unfinished snapshot", path: join(scratch, "unfinished") },
  ];
}

/** Writes files below the scratch folder, and returns the folder that holds them. */
function folderOf(name, files) {
  const folder = join(scratch, name);
  mkdirSync(folder);
  for (const [file, bytes] of Object.entries(files)) writeFileSync(join(folder, file), bytes);
  return folder;
}

function copyOf(name, original, change) {
  const path = join(scratch, name);
  cpSync(datasetCase(original).path, path, { recursive: true });
  change(path);
  return path;
}

const int64 = { kind: "tensor", dtype: "int64", shape: [] };
const skip = { onDamage: "skip" };
const fileOf = (name, ...parts) => join(folderOf(name, { "it's\n$data": Buffer.concat(parts) }), "it's\n$data");
const damagedSave = copyOf("damaged save", "save-range", () => {});
const [{ path: damagedShard }] = (await open(damagedSave)).files;
writeFileSync(damagedShard, readFileSync(damagedShard).subarray(0, -3));

/** TensorFlow wrote none of these as they are, so its elements are compared with ours. `copy` marks the unreadable. */
const hardCases = [
  {
    name: "a feature that is always empty",
    count: 1,
    path: fileOf("empty", framed([example({ a: intFeature(), b: intFeature(1) })])),
  },
  {
    name: "selected features",
    count: 1,
    path: fileOf("selected", framed([example({ a: intFeature(1), b: intFeature(2) })])),
    options: { select: ["b"] },
  },
  {
    name: "a given spec",
    path: datasetCase("save-range").path,
    options: { spec: { kind: "dict", fields: { n: int64 } } },
  },
  {
    name: "a given spec with a named tuple and None",
    path: datasetCase("save-range").path,
    options: { spec: { kind: "dict", name: "Pair", fields: { z: int64, a: { kind: "none" } } } },
  },
  {
    name: "a failed distributed snapshot",
    copy: true,
    options: skip,
    path: copyOf("failed", "distributed-none", (path) => {
      rmSync(join(path, "DONE"));
      writeFileSync(join(path, "ERROR"), "\x08\x0d\x12\x04lost");
    }),
  },
  {
    name: "shards with different compression",
    count: 6,
    path: folderOf("mixed", { "a-0": idFile(0, 2), "a-1": gzipSync(idFile(2, 4)), "a-2": deflateSync(idFile(4, 6)) }),
  },
  {
    name: "shards with one name",
    count: 4,
    path: [0, 2].map((id) => join(folderOf(`split${id}`, { data: idFile(id, id + 2) }), "data")),
  },
  {
    name: "a large snappy record",
    count: 1,
    copy: true,
    path: fileOf("snappy", snappyBlock(framed([new Uint8Array(300_000)]))),
  },
  {
    name: "joined zlib streams",
    count: 4,
    copy: true,
    path: fileOf("zlib", deflateSync(idFile(0, 2)), deflateSync(idFile(2, 4))),
  },
  {
    name: "an empty first gzip member",
    count: 2,
    copy: true,
    path: fileOf("gzip", gzipSync(""), gzipSync(idFile(0, 2))),
  },
  { name: "zeros after a zlib stream", count: 2, path: fileOf("padded", deflateSync(idFile(0, 2)), Buffer.alloc(64)) },
  { name: "a damaged file", count: 2, copy: true, options: skip, path: fileOf("cut", idFile(0, 3).subarray(0, -3)) },
  { name: "a damaged saved dataset", copy: true, options: skip, path: damagedSave },
].map((hardCase) => ({ ...hardCase, comparesWithOurs: true }));

/** Runs the command that the code's comment gives, and returns code that finds the copy. */
function makeCopy(name, code) {
  const cwd = folderOf(`copy of ${name}`, {});
  const [, command] = /^# +tfdata (.*)$/m.exec(code);
  execFileSync("bash", ["-c", `"$0" ${command}`, COMMAND], { cwd, stdio: "pipe" });
  return `import os\nos.chdir(${JSON.stringify(cwd)})\n${code}`;
}

const cases = [...hardCases, ...datasetCases(), ...extraDatasetCases(), ...(await oddCases())].filter(
  ({ error }) => !error,
);
const codes = {};
for (const { name, path, options, copy } of cases) {
  const code = await loaderCode(await open(path, options));
  codes[name] = copy ? makeCopy(name, code) : code;
}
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
    const dataset = await open(expected.path, expected.options);
    assert.equal(elements.length, expected.count ?? (await dataset.count()));
    if (dataset.records !== "example" && dataset.records !== "sequence-example") {
      if (expected.comparesWithOurs) return assert.deepEqual(elements.map(jsonLine), await linesOf(dataset));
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

test("damage is explained in a comment even if the dataset does not skip it", async () => {
  const code = await loaderCode(await open(idFile(0, 3).subarray(0, -3)));
  assert.match(code, /because the data is damaged \(truncated\)[^]*tfdata repair data.tfrecord copy.tfrecord/);
});
