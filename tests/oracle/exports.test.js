// NumPy and Python's csv module read what the command and toNpy write.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { open, tensor, toNpy, toPlain, writeTfRecord } from "tfdata-wasm";
import { output, scratchFolder } from "../support/command.js";
import { datasetCase } from "../support/corpus.js";

assert.ok(process.env.TF_PYTHON, "TF_PYTHON must name a Python with TensorFlow");
const scratch = scratchFolder();

function readInPython(paths) {
  const script = join(import.meta.dirname, "read_exports.py");
  return JSON.parse(execFileSync(process.env.TF_PYTHON, [script, ...paths], { maxBuffer: Infinity }));
}

const partsOf = (json) => Object.entries(json.dict ?? json.tuple ?? { value: json });

for (const name of [
  "save-range",
  "save-gzip",
  "save-integers",
  "save-floats",
  "save-quantized",
  "save-empty-tensors",
]) {
  test(`${name} as .npy holds what TensorFlow reads`, async () => {
    const { path, elements } = datasetCase(name);
    const out = join(scratch, name);
    await output(["convert", path, out, "--to", "npy"]);
    const fields = partsOf(elements[0]);
    const expected = fields.map(([, { dtype, shape, strings }], at) => {
      const rows = elements.map((element) => partsOf(element)[at][1]);
      const stacked = { dtype: dtype.replace(/^q/, ""), shape: [rows.length, ...shape] };
      if (strings) return { ...stacked, strings: rows.flatMap((row) => row.strings) };
      const hex = rows.map((row) => row.hex).join("");
      // A bfloat16 is the upper half of a float32, and a NaN need not keep its payload.
      return dtype === "bfloat16"
        ? { ...stacked, dtype: "float32", hex: floatsOf(hex.replace(/..../g, "0000$&")) }
        : { ...stacked, hex };
    });
    const arrays = readInPython(fields.map(([key]) => join(out, `${key}.npy`)));
    assert.deepEqual(
      arrays.map((array, at) => (fields[at][1].dtype === "bfloat16" ? { ...array, hex: floatsOf(array.hex) } : array)),
      expected,
    );
  });
}

function floatsOf(hex) {
  return [...new Float32Array(Uint8Array.from(Buffer.from(hex, "hex")).buffer)];
}

test("toNpy widens what NumPy lacks, and writes scalars and strings", async () => {
  const narrow = [];
  for (const name of ["save-float8", "save-sub-byte-integers"]) {
    narrow.push(...Object.values(await (await open(datasetCase(name).path)).get(0)));
  }
  const tensors = [tensor(7n), tensor(["a\0b", "", "é"]), ...narrow];
  const paths = tensors.map((_, index) => join(scratch, `${index}.npy`));
  tensors.forEach((item, index) => writeFileSync(paths[index], toNpy(item)));
  const [scalar, strings, ...widened] = readInPython(paths);
  assert.deepEqual(scalar, { dtype: "int64", shape: [], hex: "0700000000000000" });
  assert.deepEqual(strings, { dtype: "string", shape: [3], strings: ["610062", "", "c3a9"] });
  assert.deepEqual(
    widened.map(({ dtype, hex }) =>
      dtype === "float32" ? floatsOf(hex) : [...Int8Array.from(Buffer.from(hex, "hex"))],
    ),
    narrow.map((item) => toPlain(item)),
  );
});

test("the csv module reads every cell back", async () => {
  const texts = ['a "quoted", text', "two\r\nlines\n", " padded ", "", "é😀\x1b", "=SUM(A1)"];
  const [path, out] = [join(scratch, "texts"), join(scratch, "texts.csv")];
  const rows = texts.map((text) => ({ 'te"x,t': text, id: -(2n ** 63n), list: Float32Array.of(0.1, 2) }));
  await writeTfRecord(path, [...rows, { score: Float32Array.of(NaN) }]);
  await output(["convert", path, out, "--to", "csv"]);
  assert.deepEqual(readInPython([out])[0], [
    ["id", "list", "score", 'te"x,t'],
    ...texts.map((text) => ["-9223372036854775808", "[0.1,2.0]", "", text.replace(/^=/, "'=")]),
    ["", "", "NaN", ""],
  ]);
});
