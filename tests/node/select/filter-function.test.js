// A function that is given to `filter` runs once for each element.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { open, toTfRecord } from "tfdata-wasm";
import { collect } from "../../support/corpus.js";
import { idFile, range } from "../reading/files.js";
import { indexesOf } from "./elements.js";

const COUNT = 5000;
const dataset = await open(idFile(0, COUNT));
const idOf = ({ id }) => Number(id.data[0]);
const multiplesOfSeven = range(0, COUNT).filter((id) => id % 7 === 0);

test("a function that remembers what it has seen gives the same elements to every pass", async () => {
  const seen = new Set();
  const firsts = dataset.filter((element) => !seen.has(idOf(element) % 3) && seen.add(idOf(element) % 3));
  assert.equal(await firsts.count(), 3);
  assert.deepEqual(new Uint8Array(await new Response(toTfRecord(firsts)).arrayBuffer()), idFile(0, 3));
  assert.deepEqual((await collect(firsts)).map(idOf), [0, 1, 2]);
  assert.equal(idOf(await firsts.get(-1)), 2);
  assert.equal((await firsts.summary()).count, 3);
  assert.equal((await firsts.verify()).count, 3);
  assert.deepEqual(await indexesOf(firsts.slice(-2)), [1, 2]);
});

test("a pass goes on from where an earlier one stopped", async () => {
  const calls = [];
  const selection = dataset.filter((element, index) => calls.push([idOf(element), index]) && index % 7 === 0);
  assert.equal(idOf(await selection.get(1)), 7);
  assert.deepEqual(await indexesOf(selection.slice(0, 300)), multiplesOfSeven.slice(0, 300));
  assert.deepEqual(await indexesOf(selection), multiplesOfSeven);
  assert.deepEqual(
    calls,
    range(0, COUNT).map((id) => [id, id]),
  );
});

test("passes that run at the same time share the calls of an async function", async () => {
  const calls = [];
  const selection = dataset.filter(async (element) => {
    calls.push(idOf(element));
    if (calls.length % 100 === 0) await setImmediate();
    return idOf(element) % 7 === 0;
  });
  const passes = await Promise.all([selection, selection, selection].map(indexesOf));
  assert.deepEqual(passes, Array(3).fill(multiplesOfSeven));
  assert.deepEqual(calls, range(0, COUNT));
});

test("the parts of a random sample add up to that sample", async () => {
  const sample = dataset.shuffle().filter(() => Math.random() < 0.5);
  const parts = await Promise.all(Object.values(sample.split({ a: 1, b: 1 })).map(indexesOf));
  assert.deepEqual(parts.flat(), await indexesOf(sample));
});

test("an error of the function ends the pass, and the next pass asks again only from that element on", async () => {
  const [calls, failure] = [[], new Error("not yet")];
  const selection = dataset.filter((_, index) => {
    if (calls.push(index) === 11) throw failure;
    return index % 7 === 0;
  });
  await assert.rejects(selection.count(), { message: /not yet/ });
  assert.deepEqual(await indexesOf(selection), multiplesOfSeven);
  assert.deepEqual(calls, [...range(0, 11), ...range(10, COUNT)]);
});

test("each call of filter has its own answers", async () => {
  let calls = 0;
  const isEarly = () => calls++ < 2;
  assert.deepEqual([await dataset.filter(isEarly).count(), await dataset.filter(isEarly).count()], [2, 0]);
});
