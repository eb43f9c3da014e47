// The name of a class stands for its number.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertFails, output } from "../../support/command.js";
import { openTfds, tfdsPath } from "../edit/inputs.js";
import { matches } from "./elements.js";

test("a comparison with a name is one with its number", async () => {
  const [images, sequences] = [await openTfds("images"), await openTfds("sequences")];
  const cases = [
    [images, 'label == "dog"', "label == 1"],
    [images, '"dog" != label && !(label == "Ölkäfer")', "label < 1"],
    [images, '"cat" < label', "label > 0"],
    [sequences, 'max(frames.objects.kind) == "b"', "frames.objects.kind == 1"],
    [sequences.explode("frames"), 'frames.objects.kind == "a"', "frames.objects.kind == 0"],
  ];
  for (const [dataset, named, numbered] of cases) {
    const expected = await matches(dataset, numbered);
    assert.ok(expected.length > 0);
    assert.deepEqual(await matches(dataset, named), expected, named);
  }
});

test("a misspelt name is an error that suggests the right one", async () => {
  const count = ["count", tfdsPath("images"), "--split", "train", "--where", 'label != "dgo"'];
  await assertFails(count, 2, /no class has the name "dgo".*"dog"/);
});

test("counts show the names", async () => {
  const lines = await output(["count", tfdsPath("images"), "--split", "train", "--by", "label"]);
  assert.equal(lines, "-1\t6\n0\t7\tcat\n1\t9\tdog\n2\t3\tÖlkäfer\n");
});
