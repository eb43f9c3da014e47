// Seeded random elements go to every format that can be read again, and from there to every such format. They must
// come back equal, or be refused with the name of a field. A format joins by being one of `outputFormats()`.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { TfDataError, open, outputFormats, tensor, toPlain, writeDataset } from "tfdata-wasm";
import { parquet } from "tfdata-wasm/parquet";
import { collect } from "../../support/corpus.js";
import { folderWith, range } from "../../support/numbered.js";
import { Random } from "../../support/random-datasets.js";

const SEEDS = 30;
const TEXTS = ["a", "two words", "", "NA", "True", "007", "5", "1.5", "=1", "'-x", " x ", 'a,"b"\r\nc', "é😀", "a|b;c"];

/** Each type of value: its dtype, and the values to choose from. */
const TYPES = [
  ["int64", [0n, 1n, -1n, 2n ** 53n + 1n, 2n ** 63n - 1n, -(2n ** 63n)]],
  ["uint64", [0n, 2n ** 63n - 1n, 2n ** 63n, 2n ** 64n - 1n]],
  ["int32", [0, 2 ** 31 - 1, -(2 ** 31)]],
  ["float64", [0, -0, 1, -1.5, NaN, Infinity, -Infinity, 2 ** 40]],
  ["float64", [-0, NaN, Math.PI, 2 ** 53 + 2, Number.MAX_VALUE, Number.MIN_VALUE]],
  ["bool", [true, false]],
  ["string", TEXTS],
  ["string", ["a", "", Uint8Array.of(255, 0), Uint8Array.of(0, 128, 10)]],
];

/** The changes of form that a format, or one step between two, may make. Any that is not named here may make none. */
const CHANGES = {
  tfrecord: { separator: "/", addsLists: true, makesIntegersOfBooleans: true, makesFloat32: true },
  csv: { separator: ".", removesLists: true, makesJsonText: true },
  // A file's name cannot hold a slash, and an array has no gaps.
  npy: { separator: [".", "_"], makesEmptyOfMissing: true },
  // The lines are read as `fromJsonLines` reads them.
  "jsonl to saved-dataset": { addsLists: true },
};

/** A field is an object of fields, or else a tensor of some rank. No name occurs twice in a schema. */
function randomFields(random, prefix = "f") {
  return range(1 + random.below(3)).map((position) => {
    const [name, mayBeMissing] = [`${prefix}${position}`, random.below(5) === 0];
    if (prefix.length < 3 && random.below(5) === 0) return { name, mayBeMissing, fields: randomFields(random, name) };
    const [dtype, values] = random.pick(TYPES);
    return { name, mayBeMissing, dtype, values, rank: random.pick([0, 0, 0, 0, 1, 1, 2]) };
  });
}

function randomObject(random, fields) {
  const randomValue = ({ mayBeMissing, fields, dtype, values, rank }) => {
    if (mayBeMissing && random.below(3) === 0) return null;
    if (fields) return randomObject(random, fields);
    const fill = ([size, ...rest]) => (size === undefined ? random.pick(values) : range(size).map(() => fill(rest)));
    return tensor(fill(range(rank).map((axis) => random.below(3) + (axis < rank - 1 ? 1 : 0))), { dtype });
  };
  return Object.fromEntries(fields.map((field) => [field.name, randomValue(field)]));
}

const isEmptyList = (value) => Array.isArray(value) && value.length === 0;
const isObject = (value) => value?.constructor === Object;

/** Lists the values that are there by their paths, whether the keys are nested or joined by one of `separators`. */
function leavesOf(object, separators, path = []) {
  return Object.entries(object).flatMap(([key, value]) => {
    const keys = separators.reduce((parts, separator) => parts.flatMap((part) => part.split(separator)), [key]);
    if (isObject(value)) return leavesOf(value, separators, [...path, ...keys]);
    return value === null ? [] : [[[...path, ...keys].join(" > "), value]];
  });
}

/** Reads the JSON in a cell of CSV. Its integers are put in tags first, since `JSON.parse` would round them. */
function parseCell(text) {
  const tokens = /"(?:[^"\\]|\\.)*"|[-\d][-+.\de]*/g;
  const tagged = text.replace(tokens, (token) => (/^-?\d+$/.test(token) ? `{"$integer":"${token}"}` : token));
  return JSON.parse(tagged, (_, value) => {
    if (!isObject(value)) return value;
    if ("$integer" in value) return BigInt(value.$integer);
    if ("$float" in value) return Number(value.$float);
    if ("$base64" in value) return new Uint8Array(Buffer.from(value.$base64, "base64"));
    return "$empty" in value ? [] : value;
  });
}

/** Undoes the changes of form that were allowed on the way from `written` to `read`, and no others. */
function restore(read, written, changes) {
  const isJson = (value) => changes.makesJsonText && typeof value === "string" && /^[[{]/.test(value);
  if (changes.addsLists && read.length === 1 && Array.isArray(read) && (!Array.isArray(written) || isJson(read[0])))
    read = read[0];
  if (isJson(read)) return restore(parseCell(read), written, changes);
  // A feature that always has one value is a scalar in a table.
  if ((changes.addsLists || changes.removesLists) && Array.isArray(written) && !Array.isArray(read)) read = [read];
  return restoreValues(read, written, changes);
}

function restoreValues(read, written, changes) {
  if (Array.isArray(read)) return read.map((item, index) => restoreValues(item, written?.[index], changes));
  if (changes.makesIntegersOfBooleans && typeof written === "boolean" && [0n, 1n].includes(read)) return read === 1n;
  // Text gives a float32 the fewest digits that round back to it.
  if (changes.makesFloat32 && typeof read === "number" && Object.is(Math.fround(read), written)) return written;
  // An int32, which is a number, may be widened to an int64.
  return typeof read === "bigint" && typeof written === "number" && read === BigInt(written | 0) ? Number(read) : read;
}

function assertEqual(read, written, route) {
  const changes = Object.assign({}, ...[...route, route.join(" to ")].map((name) => CHANGES[name]));
  const separators = route.flatMap((name) => CHANGES[name]?.separator ?? []);
  const expected = written.map((element) => Object.fromEntries(leavesOf(element, [])));
  const restored = read.map((element, index) =>
    Object.fromEntries(
      leavesOf(element, separators)
        .map(([path, value]) => [path, restore(value, expected[index]?.[path], changes)])
        .filter(([path, value]) => !(changes.makesEmptyOfMissing && isEmptyList(value) && !(path in expected[index]))),
    ),
  );
  assert.deepEqual(restored, expected);
}

async function writeAndOpen(path, source, { name, extensions, module }) {
  const [target, plugIns] = [[path, ...extensions.slice(0, 1)].join("."), module ? { formats: [parquet] } : {}];
  await writeDataset(target, source, { format: name, ...plugIns });
  return open(target, plugIns);
}

const recordsOf = async (dataset) => (await collect(dataset.storedElements())).map(({ records }) => records);

/** The formats that take a plain table, and that `open` knows afterwards. */
async function readableFormats(folder) {
  const formats = [];
  for (const format of outputFormats()) {
    const opening = writeAndOpen(join(folder, format.name), [{ a: tensor(1n) }], format);
    const dataset = await opening.catch((error) => assert.ok(error instanceof TfDataError, error));
    if (dataset?.kind === format.name) formats.push(format);
  }
  return formats;
}

test("random elements come back equal from every pair of formats, or are refused by a field's name", async (t) => {
  const folder = folderWith(t);
  const formats = await readableFormats(folder);
  const names = formats.map(({ name }) => name);
  for (const name of ["saved-dataset", "tfrecord", "jsonl", "csv"]) assert.ok(names.includes(name), name);

  const [equalCounts, faults] = [new Map(), []];
  for (const seed of range(SEEDS)) {
    const random = new Random(seed);
    const fields = randomFields(random);
    const elements = range(1 + random.below(4)).map(() => randomObject(random, fields));
    /** Returns the dataset that was written, if it is equal. */
    const send = async (source, format, before = []) => {
      const route = [...before, format.name];
      const title = route.join(" to ");
      // TFDS names a dataset after its folder, and allows few characters.
      const name = `seed ${seed} ${title}`.replace(/\W/g, "_");
      try {
        const dataset = await writeAndOpen(join(folder, name), source, format).catch((error) => {
          if (!(error instanceof TfDataError && /f\d/.test(error.field) && /f\d/.test(error.message))) throw error;
        });
        if (!dataset) return undefined;
        // The features of TFDS keep their stored encodings, which plain records cannot undo.
        if (title === "tfds to tfrecord") assert.deepEqual(await recordsOf(dataset), await recordsOf(source));
        else assertEqual(toPlain(await collect(dataset)), toPlain(elements), route);
        equalCounts.set(title, (equalCounts.get(title) ?? 0) + 1);
        return dataset;
      } catch (error) {
        faults.push(`seed ${seed}, ${title}: ${error.message}`);
        return undefined;
      }
    };
    for (const first of formats) {
      const dataset = await send(elements, first);
      for (const second of dataset ? formats : []) await send(dataset, second, [first.name]);
    }
  }
  assert.deepEqual(faults, []);
  for (const title of names.flatMap((first) => names.map((second) => `${first} to ${second}`)))
    assert.ok(equalCounts.get(title) >= SEEDS / 5, `only ${equalCounts.get(title) ?? 0} came back from ${title}`);
});
