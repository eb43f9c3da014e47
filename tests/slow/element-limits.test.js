// Small files that stand for very large elements. Each gives its result or a `limit` error, in bounded memory.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { open } from "tfdata-wasm";
import { example, framed, intFeature, nested, range } from "../node/reading/files.js";
import { evaluateWithCaps } from "../support/caps.js";
import { output } from "../support/command.js";
import { folderWith } from "../support/numbered.js";

const repeated = (hex, count) => Buffer.alloc((hex.length / 2) * count, hex, "hex");
const withFeature = (feature) => example({ x: feature });
const withSteps = (count) => nested(2, nested(1, nested(1, "x"), nested(2, repeated("0a00", count))));

const PROGRAM = `
  import { open } from "tfdata-wasm";
  const size = async (items) => { let count = 0; for await (const _ of items) count++; return count; };`;
const READS = {
  elements: "size(dataset)",
  batches: "size(dataset.batches({ size: 100_000 }))",
};
const LIMIT = "element-limit";

const CASES = {
  "10 million empty steps": [() => withSteps(10e6), LIMIT],
  "50 million empty strings": [() => withFeature(nested(1, repeated("0a00", 50e6))), LIMIT],
  "8 million empty strings": [() => withFeature(nested(1, repeated("0a00", 8e6))), 1],
  "140 million integers": [() => withFeature(nested(3, nested(1, repeated("01", 140e6)))), LIMIT],
  "34 MB of empty map entries": [() => nested(1, repeated("0a00", 17e6)), /^(1|element-limit)$/],
};

for (const [name, [record, expected]] of Object.entries(CASES)) {
  test(name, (t) => {
    const path = join(folderWith(t, { data: gzipSync(framed([record()]), { level: 1 }) }), "data");
    for (const read of name.includes("steps") ? Object.values(READS) : [READS.elements]) {
      const outcome = evaluateWithCaps(
        t,
        `${PROGRAM}; const dataset = await open(${JSON.stringify(path)});`,
        `await ${read}`,
      );
      assert.match(String(outcome), expected instanceof RegExp ? expected : new RegExp(`^${expected}$`), read);
    }
  });
}

test("a batch in which every record has a feature name of its own", (t) => {
  const path = join(
    folderWith(t, { data: framed(range(0, 50_000).map((id) => example({ [`f${id}`]: intFeature(id) }))) }),
    "data",
  );
  const start = `${PROGRAM}; const dataset = await open(${JSON.stringify(path)});`;
  assert.equal(evaluateWithCaps(t, start, `await ${READS.elements}`), 50_000);
  assert.equal(evaluateWithCaps(t, start, "await size(dataset.batches({ size: 1000 }))"), 50);
  assert.equal(evaluateWithCaps(t, start, `await ${READS.batches}`), "limit");
});

test("--to npy writes 20,000 features", async (t) => {
  const row = example(Object.fromEntries(range(0, 20_000).map((id) => [`f${id}`, intFeature(id)])));
  const cwd = folderWith(t, { data: framed([row, row]) });
  await output(["convert", "data", "out", "--to", "npy"], { cwd });
  assert.equal(readdirSync(join(cwd, "out")).length, 20_000);
});

test("a batch's column may take nearly 2 GiB", async () => {
  const record = framed([new Uint8Array(10e6)]);
  async function* stream() {
    for (let count = 0; count < 205; count++) yield record;
  }
  const sizes = [];
  for await (const { columns } of (await open(stream(), { records: "bytes" })).batches({ size: 205 })) {
    sizes.push(columns.data.reduce((sum, bytes) => sum + bytes.length, 0));
  }
  assert.deepEqual(sizes, [2.05e9]);
});
