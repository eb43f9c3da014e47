import assert from "node:assert/strict";
import { test } from "node:test";
import { importViewerModule } from "./import-module.js";

const { CounterGroup } = await importViewerModule("worker/value-counter.ts");

test("a full counter finds a common value that first appears late, and bounds its count", () => {
  const group = new CounterGroup(200);
  const [ids, labels] = [group.createCounter(), group.createCounter()];
  for (let index = 0; index < 20_000; index++) {
    ids.add(index >= 10_000 && index % 20 === 0 ? "common" : `id ${index}`);
    labels.add(`label ${index % 4}`);
  }
  const [{ value, count, uncertainty }] = ids.mostCommon(3);
  assert.equal(value, "common");
  assert.ok(count <= 500 && 500 <= count + uncertainty, `${count} + ${uncertainty}`);
  assert.ok(ids.size + labels.size <= 200);
  assert.ok(ids.maxForgottenCount > 0 && ids.maxForgottenCount < 500);
  assert.deepEqual(labels.mostCommon(1), [{ value: "label 0", count: 5000, uncertainty: 0 }]);
});
