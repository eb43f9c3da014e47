// NumPy writes the arrays, and gives the values that their elements must have.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { open, tensor, toPlain, writeDataset } from "tfdata-wasm";
import { assertFails, output, scratchFolder } from "../support/command.js";
import { collect } from "../support/corpus.js";
import { serveFiles } from "../support/file-server.js";
import { range } from "../support/numbered.js";
import { askPython } from "./python.js";

const cwd = scratchFolder();
const expected = askPython("write_arrays.py", cwd);
const bytesOf = (name) => readFileSync(join(cwd, name));
const opened = (name, options) => open(join(cwd, name), options);
const plain = async (dataset) => toPlain(await collect(await dataset));

const hex = ({ buffer, byteOffset, byteLength }) => Buffer.from(buffer, byteOffset, byteLength).toString("hex");

function describe(rows) {
  const { kind, dtype, shape } = rows[0];
  if (kind === "tensor")
    return [dtype, shape, rows.map(({ data }) => (dtype === "string" ? data.map(hex) : hex(data)))];
  return Object.fromEntries(Object.keys(rows[0]).map((key) => [key, describe(rows.map((row) => row[key]))]));
}

for (const [name, arrays] of Object.entries(expected)) {
  test(`${name} has NumPy's values`, async () => {
    const dataset = await opened(name);
    const elements = await collect(dataset);
    assert.deepEqual([dataset.kind, describe(elements)], ["npy", arrays]);
    assert.deepEqual(await dataset.get(-1), elements.at(-1));
    assert.deepEqual(await dataset.verify(), { ok: true, count: elements.length, problems: [] });
  });
}

test("an empty array has a spec and no elements", async () => {
  const dataset = await opened("empty.npy");
  assert.deepEqual([await dataset.count(), await collect(dataset)], [0, []]);
  assert.deepEqual(dataset.spec.fields.empty, { kind: "tensor", dtype: "float64", shape: [3] });
});

test("times are ISO text in JSON, and NaT is missing", async () => {
  const printed = async (name) => (await output(["cat", name, "--plain"], { cwd })).trim().split("\n");
  assert.deepEqual(await printed("gaps.npy"), ['{"gaps":"2024-02-29T12:00:01"}', '{"gaps":null}']);
  assert.deepEqual(await printed("days.npy"), ['{"days":"2024-02-29"}']);
  assert.deepEqual(await printed("months.npy"), ['{"months":"2024-02-01"}', '{"months":"1969-12-01"}']);
  await assert.rejects(plain(opened("inner-gaps.npy")), { code: "unsupported", message: /NaT/ });
});

test("times are written again with the bytes that NumPy saved", async () => {
  await output(["convert", "stored.npz", "times", "--to", "npy", "--select", "time,duration"], { cwd });
  for (const name of ["time.npy", "duration.npy"])
    assert.deepEqual(bytesOf(`times/${name}`), bytesOf(`folder/${name}`));
});

test("an array of objects is refused, and can be left out", async () => {
  await assert.rejects(opened("objects.npz"), { code: "unsupported", field: "objects", message: /pickle/ });
  assert.deepEqual(await plain(opened("objects.npz", { drop: ["objects"] })), [{ fine: 0n }, { fine: 1n }]);
});

test("arrays whose first axes differ are named, with the way on", async () => {
  await assertFails(["count", "mnist.npz"], 1, /"x_train" is 5 and that of "x_test" is 3.*--select.*--drop/, { cwd });
  await assertFails(["count", "mnist.npz", "--drop", "x_test"], 1, /"version" is a single value/, { cwd });
  assert.equal(await output(["count", "mnist.npz", "--select", "x_test"], { cwd }), "3\n");
  const train = await opened("mnist.npz", { drop: ["x_test", "version"] });
  assert.deepEqual(await plain(train.filter("y_train == 4")), [{ x_train: [0, 0], y_train: 4n }]);
  await assert.rejects(train.filter("max(x_test) == 0").count(), { code: "mismatch" });
});

test("several archives are read one after another, if they have the same arrays", async () => {
  assert.deepEqual(
    await plain(opened("part-*.npz")),
    [1, 1, 0].map((b, a) => ({ a: BigInt(a), b })),
  );
  await assert.rejects(open([join(cwd, "part-0.npz"), join(cwd, "stored.npz")]), { code: "mismatch", field: "a" });
});

test("selections and random access work on deflated arrays of both orders", async () => {
  const dataset = await opened("counting.npz");
  const element = (index) => ({ rows: range(4, 4 * index), columns: range(4, 4 * index) });
  for (const index of [299_999, 7, 150_000, 149_999])
    assert.deepEqual(toPlain(await dataset.get(index)), element(index));
  assert.deepEqual(await plain(dataset.filter("min(rows) == 400000")), [element(100_000)]);
  const shuffled = await plain(dataset.slice(0, 3000).shuffle({ seed: 1 }));
  assert.deepEqual(
    shuffled.toSorted((a, b) => a.rows[0] - b.rows[0]),
    range(3000).map(element),
  );
  const batches = await collect(dataset.batches({ size: 200_000 }));
  assert.deepEqual(
    batches.map(({ columns }) => columns.rows.shape),
    [200_000, 100_000].map((size) => [size, 4]),
  );
  const shard = await opened("counting.npz", { shard: { index: 2, count: 7 } });
  assert.deepEqual([await shard.count(), toPlain(await shard.get(1))], [42_857, element(9)]);
  assert.deepEqual(await plain(shard.slice(0, 2)), [2, 9].map(element));
});

test("a function filters renamed arrays, and a saved dataset holds them", async () => {
  const swapped = await opened("part-0.npz", { rename: { a: "b", b: "a" } });
  const chosen = swapped.filter(({ b }) => b.data[0] === 1n);
  assert.deepEqual(await plain(chosen), [{ a: 1, b: 1n }]);
  await writeDataset(join(cwd, "saved"), swapped, { format: "saved-dataset" });
  assert.deepEqual(await plain(opened("saved")), await plain(swapped));
});

test("arrays are read from bytes, streams and servers", async (t) => {
  assert.deepEqual(describe(await collect(await open(bytesOf("deflated.npz")))), expected["deflated.npz"]);
  const stream = (name) => open(new Blob([bytesOf(name)]).stream());
  assert.deepEqual(describe(await collect(await stream("v2.npy"))), { value: expected["v2.npy"].v2 });
  await assert.rejects(stream("stored.npz"), { code: "unsupported", message: /stream/ });
  const { url, requests } = await serveFiles(t, { "a.npy": bytesOf("counting.npy"), "b.npz": bytesOf("stored.npz") });
  assert.deepEqual(toPlain(await (await open(`${url}a.npy`)).get(-1)), { a: range(4, 1_199_996) });
  assert.ok(requests.reduce((sum, { sent }) => sum + sent, 0) < 2_000_000);
  assert.deepEqual(describe(await collect(await open(`${url}b.npz`))), expected["stored.npz"]);
});

test("what the writer saves reads back, with its row splits", async () => {
  const rows = range(3000).map((id) => ({
    id: tensor(BigInt(id)),
    boxes: tensor(Float32Array.from(range(2 * (id % 3), id)), { shape: [id % 3, 2] }),
    words: tensor(range(1 + (id % 2)).map(String)),
  }));
  await writeDataset(join(cwd, "written"), rows, { format: "npy" });
  const dataset = await opened("written");
  assert.deepEqual(await collect(dataset), rows);
  assert.deepEqual(await dataset.get(2999), rows[2999]);
  await assert.rejects(plain(opened("bad-splits.npz")), { code: "malformed", field: "x.row_splits" });
});

test("a cut file is an error, and its whole rows can be saved", async () => {
  const cut = bytesOf("counting.npy").subarray(0, 128 + 40);
  await assert.rejects(open(cut), { code: "truncated", offset: 168 });
  await assert.rejects(plain(open(new Blob([cut]).stream())), { code: "truncated" });
  const saved = await open(cut, { onDamage: "skip" });
  assert.deepEqual([(await collect(saved)).length, saved.problems.length], [2, 1]);
  await assert.rejects(open(bytesOf("stored.npz").subarray(0, -30)), { code: "truncated" });
  await assert.rejects(opened("two.npy"), { code: "malformed", message: /more bytes follow/ });
});

test("a claimed size is checked before memory is taken", async () => {
  const claiming = (shape) =>
    Buffer.from(
      bytesOf("empty.npy")
        .toString("latin1")
        .replace(/\(0, 3\), } {30}/, `${shape}}`.padEnd(39)),
      "latin1",
    );
  await assert.rejects(open(claiming("(4000000000, 3)")), { code: "truncated" });
  await assert.rejects(open(claiming("(99999999999, 99999999999)")), { code: "limit" });
  await assert.rejects(plain(open(claiming("(2, 4000000000, 0)"))), { code: "limit" });
  await assert.rejects(plain(opened("counting.npz", { limits: { elementBytes: 20 } })), { reason: "element-limit" });
});

test("no changed byte of an archive changes a value unnoticed, or traps", async () => {
  for (const name of ["part-0.npz", "objects.npz"]) {
    const [intact, options] = [bytesOf(name), name === "objects.npz" ? { select: ["fine"] } : {}];
    const values = await plain(open(intact, options));
    for (const at of range(intact.length)) {
      const changed = Uint8Array.from(intact, (byte, index) => (index === at ? byte ^ 0x81 : byte));
      const dataset = await open(changed, { kind: "npy", ...options }).catch((error) => error);
      const result = dataset instanceof Error ? dataset : await plain(dataset).catch((error) => error);
      if (result instanceof Error) assert.ok(result.name === "TfDataError" && result.code !== "internal", result);
      else assert.deepEqual(result, values, `byte ${at} of ${name}`);
    }
  }
});
