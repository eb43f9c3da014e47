// The data that people start from, as NumPy, Keras and TensorFlow write and read it.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { open, toPlain } from "tfdata-wasm";
import { COMMAND, scratchFolder } from "../support/command.js";
import { collect } from "../support/corpus.js";
import { askPython } from "../support/writing.js";

const folder = scratchFolder();
const script = new URL("starting_data.py", import.meta.url);
const { arrays, pictures, logged } = askPython(script, { folder, command: COMMAND });

test("TensorFlow reads converted arrays with NumPy's values", () => assert.deepEqual(...arrays));

test("converted pictures have the labels that Keras gives them", () => assert.deepEqual(...pictures));

test("the scalars of both of TensorFlow's writers are read, and nothing else", async () => {
  const scalars = toPlain(await collect(await open(join(folder, "logs"), { records: "scalars" })));
  assert.deepEqual(
    scalars.map(({ run, tag, step, value }) => [run, tag, Number(step), value]),
    logged,
  );
});
