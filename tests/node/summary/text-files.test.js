import assert from "node:assert/strict";
import { test } from "node:test";
import { open } from "tfdata-wasm";

const openText = (kind, ...lines) => open(Buffer.from(lines.join("\n")), { kind });
const described = async (dataset) =>
  (await dataset.summary()).fields.map(({ path, dtype, shape, present, mean }) => [path, dtype, shape, present, mean]);

test("the columns of CSV keep their order, and a missing value is not counted", async () => {
  const dataset = await openText("csv", "z,name,a", ",x,0.5", "3,,1.5", "5,y,NA");
  assert.deepEqual(await described(dataset), [
    ["z", "int64", [], 2, 4],
    ["name", "string", [], 2, null],
    ["a", "float64", [], 2, 1],
  ]);
});

test("JSON lines have a field for each path and dtype, with a dimension for each list", async () => {
  const dataset = await openText(
    "jsonl",
    '{"z": null, "m": {"$ref": 1}, "steps": [], "mixed": "x", "never": null}',
    '{"z": 2, "m": null, "steps": [{"at": [1, 2]}, {"at": [3, 6]}], "mixed": 7}',
    '{"z": 4, "steps": [{"at": [0, 0]}]}',
  );
  assert.deepEqual(await described(dataset), [
    ["z", "int64", [], 2, 3],
    ["m.$ref", "int64", [], 1, 1],
    ["steps.at", "int64", [null, 2], 3, 2],
    ["mixed", "string", [], 1, null],
    ["mixed", "int64", [], 1, 7],
    ["never", null, null, 0, null],
  ]);
});
