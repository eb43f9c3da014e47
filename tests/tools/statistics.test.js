// Compares the standard deviation and the quantiles with NumPy's.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { output, scratchFolder } from "../support/command.js";
import { askPython } from "./python.js";

const QUANTILES = [0, 0.01, 0.25, 0.5, 0.99, 1];

function assertAgrees(found, expected, name) {
  for (const key of ["mean", "std"]) {
    const isClose = Math.abs(found[key] - expected[key]) <= 1e-13 * Math.abs(expected[key]);
    assert.ok(isClose, `the ${key} of ${name} is ${found[key]}, and not ${expected[key]}`);
  }
  assert.deepEqual(found.quantiles, expected.quantiles, name);
  assert.equal(found.dimensions?.length, expected.dimensions?.length, name);
  expected.dimensions?.forEach((each, position) =>
    assertAgrees(found.dimensions[position], each, `${name}[${position}]`),
  );
}

test("stats agrees with NumPy, also for each dimension", async () => {
  const path = join(scratchFolder(), "rows.jsonl");
  const expected = askPython("numpy_statistics.py", { path, quantiles: QUANTILES });
  const { fields } = JSON.parse(
    await output(["stats", "--json", "--per-dimension", "--quantiles", String(QUANTILES), path]),
  );
  assert.deepEqual(
    fields.map(({ path }) => path),
    Object.keys(expected),
  );
  for (const field of fields) assertAgrees(field, expected[field.path], field.path);
});
