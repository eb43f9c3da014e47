// Users record a shuffle or a split by its seed, so these orders and parts must never change. Unlike the other tests'
// values, they are the package's own: the release at commit 77f1d87 gave them.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { open } from "tfdata-wasm";
import { jsonLines, output } from "../../support/command.js";
import { folderWith } from "../../support/numbered.js";
import { bytesOf, example, framed, idFile, intFeature, nested, range } from "../reading/files.js";
import { indexesOf } from "./elements.js";

const EXPECTED = JSON.parse(readFileSync(new URL("seeds.json", import.meta.url), "utf8"));
const SEEDS = [0, 1, 42, -1, 2 ** 32, Number.MAX_SAFE_INTEGER, 2n ** 63n - 1n, -(2n ** 63n)];
const WEIGHTS = { a: 60, b: 25, c: 15 };

const floatFeature = (...values) => nested(2, nested(1, new Uint8Array(Float32Array.from(values).buffer)));
const bytesFeature = (...values) => nested(1, ...values.map((value) => nested(1, value)));

/** Each gives the feature that an element is grouped by, or `undefined` if the element lacks it. */
const KEYS = {
  integer: (id) => intFeature(((id * 7) % 23) - 5),
  "integers beyond 2^53": (id) => intFeature(2n ** 62n + BigInt(id % 19)),
  float: (id) => floatFeature((id % 21) / 10),
  "NaN, the infinities and both zeros": (id) => floatFeature([NaN, 0, -0, Infinity, -Infinity][id % 25] ?? id % 25),
  text: (id) => bytesFeature(["", "é", "e\u0301", "😀", "A", "a"][id % 22] ?? `user ${id % 22}`),
  "bytes that are not text": (id) => bytesFeature(bytesOf([0xff, 0x80 + (id % 20)])),
  "lists, whose order counts": (id) => intFeature(id % 4, id % 5),
  "lists of text with commas": (id) => (id % 2 ? bytesFeature("x", `${id % 11}`) : bytesFeature(`x,${id % 11}`)),
  "missing, empty and without a kind": (id) =>
    id % 24 < 4 ? [undefined, intFeature(), bytesFeature(), []][id % 24] : intFeature(id % 24),
  "one number as an integer, a float and text": (id) =>
    [intFeature, floatFeature, (n) => bytesFeature(`${n}`)][id % 3](id % 13),
  "groups of unequal sizes": (id) => intFeature(Math.floor(Math.sqrt(id * 8))),
  unique: (id) => intFeature(id),
};

const keyedFile = (key) =>
  framed(range(0, 80).map((id) => example({ id: intFeature(id), ...(key(id) && { key: key(id) }) })));
const digest = (text) => createHash("sha256").update(text).digest("hex");
const orderOf = async (dataset) => (await indexesOf(dataset)).join(" ");

/** Gives the name of each element's part, in the order of the elements. */
async function lettersOf(parts) {
  const letters = [];
  for (const [name, part] of Object.entries(parts)) for (const index of await indexesOf(part)) letters[index] = name;
  return letters.join("");
}

function pin(name, compute) {
  test(name, async () => assert.equal(await compute(), EXPECTED[name]));
}

const small = await open(idFile(0, 30));
const large = await open([idFile(0, 7001), idFile(7001, 20_000)]);
for (const seed of SEEDS) {
  pin(`a shuffle with the seed ${seed}`, () => orderOf(small.shuffle({ seed })));
  pin(`a split with the seed ${seed}`, () => lettersOf(small.split(WEIGHTS, { seed })));
}
pin("a split without a seed", () => lettersOf(small.split(WEIGHTS)));
pin("a split whose shares round alike", () => lettersOf(small.split({ a: 1, b: 1, c: 1, d: 1 }, { seed: 1 })));
pin("a shuffle of a filter", () => orderOf(small.filter("id > 9").shuffle({ seed: 1 })));
pin("a shuffle of a shuffle", () => orderOf(small.shuffle({ seed: 1 }).shuffle({ seed: 1 })));
pin("a split of a shuffle", () => lettersOf(small.shuffle({ seed: 1 }).split(WEIGHTS, { seed: 1 })));
pin("a large shuffle", async () => digest(await orderOf(large.shuffle({ seed: 7 }))));
pin("a large split", async () => digest(await lettersOf(large.split(WEIGHTS, { seed: 7 }))));
pin("a large split by a key", async () => digest(await lettersOf(large.split(WEIGHTS, { seed: 7, by: "id" }))));

for (const [kind, key] of Object.entries(KEYS)) {
  for (const seed of [undefined, 1, 42]) {
    pin(`a split by a key (${kind}) ${seed ? `with the seed ${seed}` : "without a seed"}`, async () =>
      lettersOf((await open(keyedFile(key))).split(WEIGHTS, { seed, by: "key" })),
    );
  }
}

test("the command gives a seed the same order and the same parts", async (t) => {
  const cwd = folderWith(t, { small: idFile(0, 30), keyed: keyedFile(KEYS.text) });
  const ids = async (...args) => jsonLines(await output(["cat", ...args], { cwd })).map(({ id }) => id[0]);
  assert.equal((await ids("small", "--shuffle", "42")).join(" "), EXPECTED["a shuffle with the seed 42"]);
  const splits = [
    ["small", [], EXPECTED["a split with the seed 42"]],
    ["keyed", ["--by", "key"], EXPECTED["a split by a key (text) with the seed 42"]],
  ];
  for (const [input, flags, letters] of splits) {
    await output(["split", input, `${input}-parts`, "--parts", "a=60,b=25,c=15", "--seed", "42", ...flags], { cwd });
    assert.deepEqual(
      await ids(`${input}-parts/b`),
      range(0, letters.length).filter((id) => letters[id] === "b"),
    );
  }
});
