// Whole jobs that the command does alone. TFDS and pyarrow read the results, and NumPy gives the expected values.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { fixture, output, scratchFolder } from "../support/command.js";
import { askPython } from "../support/writing.js";

const cwd = scratchFolder();
const [images, rlds] = [fixture("../tfds/images/images"), fixture("../selecting/rlds")];
const run = (...args) => output(args, { cwd });
const toTfds = (input, name, ...flags) => run("convert", input, name, "--to", "tfds", ...flags);
const train = ["--split", "train"];

await run(
  ...["split", images, "parts", "--to", "tfds", ...train, "--replace", "label:Ölkäfer=cat"],
  ...["--parts", "train=80,val=10,test=10", "--stratify", "label", "--seed", "1"],
);
await toTfds(images, "repeated", "--split", "train[:10]+train[5:]");
await toTfds("repeated", "unique", "--unique-by", "image");
await toTfds(
  rlds,
  "smaller",
  ...train,
  "--drop",
  "steps.observation.image",
  "--where",
  'steps.language_instruction != ""',
);
await toTfds(rlds, "steps", ...train, "--explode", "steps");
await run("convert", rlds, "steps.parquet", ...train, "--explode", "steps");

const version = (folder) => join(folder, "1.0.0");
const written = (name) => version(join(cwd, name));
const { classes, pictures, robot } = askPython(new URL("read_edits.py", import.meta.url), {
  classes: [version(images), written("parts")],
  pictures: [written("repeated"), written("unique")],
  robot: [version(rlds), written("smaller"), written("steps"), join(cwd, "steps.parquet")],
});

test("two classes are merged, and each class has its share of every part", () => {
  assert.deepEqual(classes.names, ["cat", "dog", "Ölkäfer"]);
  for (const [part, share] of Object.entries({ train: 0.8, val: 0.1, test: 0.1 }))
    classes.totals.forEach((total, at) => assert.ok(Math.abs(classes.counts[part][at] - share * total) < 1, part));
});

test("repeated pictures are removed", () => {
  assert.equal(pictures[0].length, 25);
  assert.deepEqual(...pictures);
});

test("a camera and the episodes with no instruction are dropped", () => {
  assert.equal(robot.smaller[0].length, 6);
  assert.deepEqual(...robot.smaller);
});

test("the steps are the elements of a TFDS dataset, and the rows of a Parquet file", () => {
  assert.equal(robot.steps[0].length, 23);
  assert.deepEqual(...robot.steps);
  assert.deepEqual(...robot.table);
});
