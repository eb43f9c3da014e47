// Which values `diffDatasets` calls equal, in order and not.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { diffDatasets, open, saveDataset, tensor, toTfRecord } from "tfdata-wasm";
import { range } from "../../support/numbered.js";

const bytesOf = (lines) => new TextEncoder().encode(`${lines.join("\n")}\n`);
const json = (...lines) => open(bytesOf(lines), { kind: "jsonl" });
const csv = (...lines) => open(bytesOf(lines), { kind: "csv" });
const examples = async (...rows) => open(await new Response(toTfRecord(rows)).blob());
const of = (dtype, values, shape) => tensor(values, { dtype, shape });

async function saved(...elements) {
  const files = new Map();
  await saveDataset(files, elements);
  return open(files);
}

/** The result in order, once both modes and both directions have been found to agree. */
async function compare(...opening) {
  const [first, second] = await Promise.all(opening);
  const result = await diffDatasets(first, second);
  assert.deepEqual(await diffDatasets(first, second, { unordered: true }), { ...result, differences: [] });
  assert.equal((await diffDatasets(second, first)).inBoth, result.inBoth);
  return result;
}

function withLastBitFlipped(array) {
  const copy = array.slice();
  new Uint8Array(copy.buffer)[copy.byteLength - copy.BYTES_PER_ELEMENT] ^= 1;
  return copy;
}

describe("no difference", () => {
  const EQUAL = {
    "a wider dtype": () => [saved({ a: of("uint8", [1, 255]) }), saved({ a: of("int64", [1n, 255n]) })],
    "an integer among floats": () => [json('{"a":123456790}'), json('{"a":123456790.0}')],
    "a list of one value": () => [examples({ a: 5n, b: "x" }), json('{"b":"x","a":5}')],
    "joined names": () => [examples({ "a/b": 5n }), json('{"a":{"b":5}}')],
    "the columns of CSV": () => [
      csv("a.b,t[0],t[1]", "5,1,x"),
      saved({ a: { b: of("int64", 5n) }, t: [of("int64", 1n), of("string", "x")] }),
    ],
    "a float32 and its decimal": () => [examples({ a: Float32Array.of(0.1, 1e30) }), json('{"a":[0.1,1e30]}')],
    "a float32 and its exact value": () => [examples({ a: Float32Array.of(0.1) }), json('{"a":0.10000000149011612}')],
    "text and its bytes": () => [examples({ a: Uint8Array.of(0xc3, 0xa9) }), json('{"a":"é"}')],
    "a bool and an int64": () => [examples({ a: BigInt64Array.of(1n, 0n) }), json('{"a":[true,false]}')],
    "a tensor and nested lists": () => [saved({ a: of("int32", [1, 2, 3, 4], [2, 2]) }), json('{"a":[[1,2],[3,4]]}')],
    "a tuple and a list": () => [saved([of("int32", [1, 2]), of("string", "x")]), json('[[1,2],"x"]')],
    "a scalar and its column": () => [saved(of("int64", 7n)), csv("value", "7")],
    "an empty cell and an absent key": () => [csv("a,b", "1,", "2,3"), json('{"a":1}', '{"a":2,"b":3}')],
    "any NaN": () => [
      saved({ a: tensor(new Float32Array(Uint32Array.of(0xffc00001).buffer)) }),
      json('{"a":{"$float":"NaN"}}'),
    ],
    "a list of structs and a struct of lists": () => [
      json('{"s":[{"a":1,"o":{"b":"x"}},{"a":2,"o":{"b":"y"}}]}', '{"s":[]}', '{"s":[{"a":3,"o":{"b":"z"}}]}'),
      json('{"s":{"a":[1,2],"o":{"b":["x","y"]}}}', '{"s":{"a":[],"o":{"b":[]}}}', '{"s/a":3,"s/o/b":"z"}'),
    ],
    "no steps at all": () => [json('{"s":[]}'), saved({ s: { a: of("int32", [], [0, 7]) } })],
  };
  for (const [name, datasets] of Object.entries(EQUAL)) {
    test(name, async () => assert.equal((await compare(...datasets())).equal, true));
  }
});

describe("a difference", () => {
  const changedBit = (array) => () => [saved({ a: tensor(array) }), saved({ a: tensor(withLastBitFlipped(array)) })];
  const lines = (first, second) => () => [json(`{"id":1${first}}`), json(`{"id":1${second}}`)];
  const DIFFERENT = {
    "one bit of a float32": changedBit(Float32Array.of(1, 0.1)),
    "one bit of a float64": changedBit(Float64Array.of(1, 0.1)),
    "one bit of a large int64": changedBit(BigInt64Array.of(2n ** 53n)),
    "one bit of a uint64": changedBit(BigUint64Array.of(2n ** 64n - 1n)),
    "one bit of many values": changedBit(Int16Array.from(range(100_000))),
    "one bit of a long string": () =>
      [new Uint8Array(200_000), withLastBitFlipped(new Uint8Array(200_000))].map((a) => examples({ a })),
    "a float64 beside a float32's decimal": () => [
      examples({ a: Float32Array.of(0.1) }),
      json('{"a":0.10000000000000002}'),
    ],
    "two float64s of one float32": lines(',"a":0.1', ',"a":0.10000000149011612'),
    "an int64 and the nearest float64": lines(',"a":9007199254740993', ',"a":9007199254740992.0'),
    "negative zero": lines(',"a":-0.0', ',"a":0.0'),
    "a number and its digits": lines(',"a":1', ',"a":"1"'),
    "an empty string and none": lines(',"a":""', ""),
    "an empty list and none": lines(',"a":[]', ',"a":null'),
    "an empty object and none": lines(',"a":{}', ""),
    "an empty feature and none": () => [examples({ id: 1n, a: new Float32Array() }), examples({ id: 1n })],
    "a shape": () =>
      [
        [2, 3],
        [3, 2],
      ].map((shape) => saved({ a: of("int32", range(6), shape) })),
    "a further dimension": lines(',"a":[1,2]', ',"a":[[1],[2]]'),
    "a row boundary": lines(',"a":[[1,2],[3]]', ',"a":[[1],[2,3]]'),
    "a string boundary": lines(',"a":["ab","c"]', ',"a":["a","bc"]'),
    "a null among values": lines(',"a":[1,null]', ',"a":[1]'),
    "the number of empty steps": lines(',"a":[{},{}]', ',"a":[{}]'),
  };
  for (const [name, datasets] of Object.entries(DIFFERENT)) {
    test(name, async () => {
      const { fields, ...result } = await compare(...datasets());
      const differences = [{ index: 0, field: "a" }];
      assert.deepEqual(result, { equal: false, inBoth: 0, onlyInFirst: 1, onlyInSecond: 1, differences });
    });
  }
});

test("a dropped or added field is named", async () => {
  const { fields, differences } = await compare(json('{"s":[{"a":1,"b":2}]}'), json('{"s":[{"a":1}],"c":1}'));
  assert.deepEqual(fields, { onlyInFirst: ["s.b"], onlyInSecond: ["c"] });
  assert.deepEqual(
    differences,
    ["c", "s.b"].map((field) => ({ index: 0, field })),
  );
});

test("two names with one path are both compared", async () => {
  const withBoth = (value) => json(`{"a":{"b":1},"a/b":${value}}`);
  assert.deepEqual(
    [(await compare(withBoth(2), withBoth(2))).equal, (await compare(withBoth(2), withBoth(3))).equal],
    [true, false],
  );
});

test("a repeated element counts each time", async () => {
  const [first, second] = [await json("1", "1", "2", "3"), await json("2", "1", "2")];
  const counts = async (unordered) => {
    const { equal, inBoth, onlyInFirst, onlyInSecond } = await diffDatasets(first, second, { unordered });
    return [equal, inBoth, onlyInFirst, onlyInSecond];
  };
  assert.deepEqual(await counts(true), [false, 2, 2, 1]);
  assert.deepEqual(await counts(false), [false, 2, 2, 1]);
});

test("batches of different sizes are lined up, and 100 differences are listed", async () => {
  const first = examples(...range(3000).map((id) => ({ id: BigInt(id), pad: "x".repeat(700) })));
  const second = json(
    ...range(3000).map((id) => JSON.stringify({ id: id % 20 === 7 ? -1 : id, pad: "x".repeat(700) })),
  );
  const { inBoth, differences } = await compare(first, second);
  assert.equal(inBoth, 2850);
  assert.deepEqual(
    differences,
    range(100).map((each) => ({ index: 20 * each + 7, field: "id" })),
  );
});

test("a float32 that first appears late still equals the decimal that came early", async () => {
  const rows = range(3000).map((id) => (id === 2999 ? { id, score: 0.1 } : { id }));
  const lines = rows.toReversed().map((row) => JSON.stringify(row));
  const stored = await examples(
    ...rows.map((row) => ({ id: BigInt(row.id), ...(row.score && { score: Float32Array.of(row.score) }) })),
  );
  assert.equal((await diffDatasets(await json(...lines), stored, { unordered: true })).equal, true);
  const stream = await open(new Blob([bytesOf(lines)]).stream(), { kind: "jsonl" });
  await assert.rejects(diffDatasets(stream, stored, { unordered: true }), { reason: "stream-already-read" });
});

test("long values are shown where they differ", async () => {
  const element = (changed) => ({
    grid: of(
      "float32",
      range(600).map((value) => (value === 431 ? changed : value)),
      [20, 30],
    ),
    text: tensor(`${"a".repeat(100)}${changed}`),
  });
  const shown = [];
  await diffDatasets(await saved(element(0.1)), await saved(element(2)), { onDifference: (each) => shown.push(each) });
  assert.deepEqual(shown, [
    { index: 0, field: "grid", position: "[14][11]", first: "0.1", second: "2" },
    { index: 0, field: "text", position: "", first: '…"aaaaaaaaaaaa0.1"', second: '…"aaaaaaaaaaaa2"' },
  ]);
});

test("wrong arguments are refused", async () => {
  const dataset = await json("1");
  await assert.rejects(diffDatasets(dataset, [1]), { code: "invalid-argument", field: "second" });
  await assert.rejects(diffDatasets(dataset, dataset, { unordered: "yes" }), { field: "unordered" });
  await assert.rejects(diffDatasets(dataset, dataset, { signal: AbortSignal.abort() }), { name: "AbortError" });
});
