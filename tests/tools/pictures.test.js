// Hugging Face's `imagefolder` infers types from blocks of 10 MiB, so most of these folders have more metadata.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { writeTfRecord } from "tfdata-wasm";
import { fixture, output, scratchFolder } from "../support/command.js";
import { PNG } from "../support/pictures.js";
import { askPython } from "./python.js";

const cwd = scratchFolder();
const [COUNT, PADDING] = [120, 100_000];
const indexes = Array.from({ length: COUNT }, (_, index) => index);
const lastDiffers = (usual, last) => indexes.map((index) => (index < COUNT - 1 ? usual : last));
const firstDiffers = (first, usual) => lastDiffers(usual, first).toReversed();
const floats = (...numbers) => Float32Array.from(numbers);

/** Each case has the values of the feature `x` as they are written, and as they must be loaded. */
const CASES = {
  "missing at first": [lastDiffers(undefined, "late"), lastDiffers(null, "late")],
  "empty at first": [lastDiffers(floats(), floats(1.5, 2)), lastDiffers([], [1.5, 2])],
  "dates at first": [lastDiffers("2024-01-01", "unknown"), lastDiffers("2024-01-01", "unknown")],
  "dates after text": [firstDiffers("unknown", "2024-01-01"), firstDiffers("unknown", "2024-01-01")],
  "integers at first": [lastDiffers(1n, floats(1.5)), lastDiffers(1, 1.5)],
  "missing after a list": [firstDiffers([1n, 2n], undefined), firstDiffers([1, 2], null)],
  "the same throughout": [lastDiffers("a", "b"), lastDiffers("a", "b")],
  "not finite": [lastDiffers(floats(NaN), floats(-Infinity)), lastDiffers("nan", "-inf")],
};
// Within one block, pyarrow reads pieces of 320 KiB apart.
const SIZES = { large: PADDING, small: PADDING / 10 };

const folders = [];
for (const [name, [values]] of Object.entries(CASES)) {
  for (const [size, length] of Object.entries(SIZES)) {
    const path = join(cwd, `${folders.length}`);
    const padding = "p".repeat(length);
    await writeTfRecord(
      `${path}.tfrecord`,
      values.map((x, id) => ({ image: [PNG], id: BigInt(id), padding, x })),
    );
    await output(["convert", `${path}.tfrecord`, path, "--to", "pictures"]);
    folders.push({ name, size, path });
  }
}
const cameras = join(cwd, "cameras");
await output(["convert", fixture("../conversions/two-cameras"), cameras, "--split", "train", "--to", "pictures"]);

const [episode, ...loaded] = askPython("load_pictures.py", [cameras, ...folders.map(({ path }) => path)], {
  HF_HUB_OFFLINE: "1",
  HF_DATASETS_OFFLINE: "1",
  HF_HOME: join(cwd, "cache"),
});

for (const [index, { name, size }] of folders.entries()) {
  test(`a column that is ${name} loads with its values and in order, from ${size} metadata`, () => {
    assert.deepEqual(loaded[index], {
      image: indexes.map((id) => `${String(id).padStart(8, "0")}.png`),
      id: indexes,
      padding: indexes.map(() => SIZES[size]),
      x: CASES[name][1],
    });
  });
}

test("large metadata whose types never change is JSON lines", () => {
  const { path } = folders.find(({ name, size }) => name === "the same throughout" && size === "large");
  assert.ok(existsSync(join(path, "metadata.jsonl")));
});

test("the pictures of an episode load with the rewards of their steps", () => {
  assert.deepEqual(
    episode.steps.map(({ reward }) => reward),
    [10, 10, 11, 11, 12, 12],
  );
});
