import assert from "node:assert/strict";
import { test } from "node:test";
import { flattenSpec, formatFieldPath } from "tfdata-wasm";

const scalar = { kind: "tensor", dtype: "int32", shape: [] };
const pathsOf = (spec) => flattenSpec(spec).map(({ path }) => path);

test("flattenSpec sorts a dict's keys by code point, and keeps a named tuple's order", () => {
  const fields = Object.fromEntries(["😀", "～", "b", "9", "10"].map((key) => [key, scalar]));
  assert.deepEqual(pathsOf({ kind: "dict", fields }), ["10", "9", "b", "～", "😀"]);
  assert.deepEqual(pathsOf({ kind: "dict", name: "Point", fields: { y: scalar, x: scalar } }), ["y", "x"]);
});

test("flattenSpec lists None and an optional as one leaf each, and an empty container as none", () => {
  const optional = { kind: "optional", value: { kind: "dict", fields: { weight: scalar } } };
  const items = [{ kind: "none" }, optional, { kind: "tuple", items: [] }];
  const leaves = flattenSpec({ kind: "dict", fields: { meta: { kind: "tuple", items } } });
  assert.deepEqual(leaves, [
    { keys: ["meta", 0], path: "meta[0]", spec: { kind: "none" } },
    { keys: ["meta", 1], path: "meta[1]", spec: optional },
  ]);
  assert.equal(flattenSpec(optional.value, leaves[1].keys)[0].path, "meta[1].weight");
  assert.deepEqual(flattenSpec(scalar), [{ keys: [], path: "", spec: scalar }]);
});

test("flattenSpec refuses a spec that contains itself", () => {
  const spec = { kind: "tuple", items: [] };
  spec.items.push(spec);
  assert.throws(() => flattenSpec(spec), { code: "invalid-argument", field: "spec" });
});

test("formatFieldPath joins keys with dots, and puts indexes in brackets", () => {
  assert.equal(formatFieldPath([0, "meta", 1, "0"]), "[0].meta[1].0");
});
