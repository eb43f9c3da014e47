import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { toPlain } from "tfdata-wasm";

test("every bit pattern of each narrow dtype has the value that TensorFlow's ml_dtypes gives it", () => {
  assert.ok(process.env.TF_PYTHON, "TF_PYTHON must name a Python with TensorFlow");
  const script = join(import.meta.dirname, "narrow_dtypes.py");
  const expected = Object.entries(JSON.parse(execFileSync(process.env.TF_PYTHON, [script], { maxBuffer: 2 ** 24 })));
  assert.equal(expected.length, 12);
  for (const [dtype, values] of expected) {
    const data = (values.length > 256 ? Uint16Array : Uint8Array).from(values.keys());
    assert.deepEqual(toPlain({ kind: "tensor", dtype, shape: [data.length], data }), values.map(Number), dtype);
  }
});
