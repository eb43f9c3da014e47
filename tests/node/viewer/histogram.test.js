import assert from "node:assert/strict";
import { test } from "node:test";
import { importViewerModule } from "./import-module.js";

const { Histogram } = await importViewerModule("worker/histogram.ts");

const series = (length, value) => Array.from({ length }, (_, at) => value(at));
const cases = {
  rising: series(1000, (at) => at / 7),
  falling: series(1000, (at) => 3 - at ** 2),
  "swinging ever wider": series(1000, (at) => Math.sin(at) * 1.5 ** at),
  "all zero": [0, -0, 0],
  "all the same": [0.1, 0.1],
  "close together, far from zero": series(500, (at) => 2 ** 62 + at * 1024),
  "the smallest and the largest": [Number.MIN_VALUE, -Number.MIN_VALUE, 1e308, -1e308, -1e-300],
};

for (const [name, values] of Object.entries(cases)) {
  test(`the viewer's histogram counts exactly: ${name}`, () => {
    const histogram = new Histogram(false);
    for (const value of values) histogram.add(value);
    const { start, width, counts } = histogram.bins();
    const edge = (bin) => (start / width + bin) * width;
    const expected = counts.map(
      (_, bin) => values.filter((value) => value >= edge(bin) && value < edge(bin + 1)).length,
    );
    assert.deepEqual(counts, expected);
    assert.equal(
      counts.reduce((total, count) => total + count),
      values.length,
    );
    assert.ok(counts.length <= 64 && (counts.length >= 32 || new Set(values).size === 1));
  });
}
