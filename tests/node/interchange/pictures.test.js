// The metadata of `--to pictures`. How Hugging Face's loader reads it is checked in tests/tools.
import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { open, saveDataset, tensor, writeDataset, writeTfRecord } from "tfdata-wasm";
import { toPictures } from "tfdata-wasm/pictures";
import { assertFails, fixture, jsonLines, output, scratchFolder, tfdata } from "../../support/command.js";
import { collect } from "../../support/corpus.js";
import { PNG } from "../../support/pictures.js";
import { ragged } from "../../support/writing.js";

const cwd = scratchFolder();
const at = (...names) => join(cwd, ...names);
const range = (length) => Array.from({ length }, (_, index) => index);
const pngs = (length) => range(length).map(() => PNG);

let folders = 0;

async function linesOf(input, ...flags) {
  const out = `pictures-${folders++}`;
  await output(["convert", input, out, "--to", "pictures", ...flags], { cwd });
  const lines = jsonLines(readFileSync(at(out, "metadata.jsonl"), "utf8"));
  assert.deepEqual(readdirSync(at(out)), [...lines.map((line) => line.file_name), "metadata.jsonl"]);
  return Object.assign(lines, { size: statSync(at(out, "metadata.jsonl")).size });
}

const column = (lines, pick) => Array.from(lines, pick);

test("each of a step's pictures gets the fields of that step", async () => {
  const lines = await linesOf(fixture("../conversions/two-cameras"), "--split", "train");
  assert.deepEqual(
    column(lines, (line) => line.steps.reward),
    [10, 10, 11, 11, 12, 12],
  );
});

test("so does each picture in a step of a feature list", async () => {
  const featureLists = { frames: [pngs(2), pngs(1), pngs(3)], reward: [[10n], [11n], [12n]] };
  await writeTfRecord(at("sequence"), [{ context: { id: 7n }, featureLists }]);
  const lines = await linesOf("sequence");
  assert.deepEqual(column(lines, (line) => line.featureLists.reward).flat(), [10, 10, 11, 12, 12, 12]);
  assert.deepEqual(
    column(lines, (line) => line.context.id),
    [7, 7, 7, 7, 7, 7],
  );
});

test("a step's pictures may be a dimension of a tensor, and its other fields may be ragged", async () => {
  const steps = {
    cameras: tensor([pngs(2), pngs(2)], { dtype: "string" }),
    words: ragged(tensor([1n, 2n, 3n]), [0, 1, 3]),
    nested: ragged(tensor([1n, 2n, 3n]), [0, 1, 3], [0, 1, 1, 3]),
  };
  await saveDataset(at("episode"), [{ steps }]);
  const [first, second] = [
    { words: [1], nested: [[1]] },
    { words: [2, 3], nested: [[], [2, 3]] },
  ];
  assert.deepEqual(
    column(await linesOf("episode"), (line) => line.steps),
    [first, first, second, second],
  );
});

test("the values of a step that has no picture are kept", async () => {
  const featureLists = { frames: [pngs(1), pngs(1)], reward: [[10n], [11n], [12n]] };
  await writeTfRecord(at("last-step"), [{ context: {}, featureLists }]);
  const [line] = await linesOf("last-step");
  assert.deepEqual(line.featureLists.reward.flat(), [10, 11, 12]);
});

test("a list that is as long as the list of pictures gives each picture its own item", async () => {
  const element = (length) => ({ frames: pngs(length), times: range(length).map(BigInt), size: [4n, 4n], id: 7n });
  await writeTfRecord(at("video"), [element(500), element(2)]);
  const lines = await linesOf("video");
  assert.deepEqual(
    column(lines, ({ times, size, id }) => ({ times, size, id })),
    [...range(500), 0, 1].map((times) => ({ times, size: [4, 4], id: 7 })),
  );
});

test("a long list of another length is kept, but is not repeated for each picture", async () => {
  await writeTfRecord(at("audio"), [{ frames: pngs(500), samples: range(1234).map(BigInt) }]);
  const lines = await linesOf("audio");
  assert.deepEqual(lines[0].samples, range(1234));
  assert.ok(lines.size < 100_000, `${lines.size} bytes`);
});

test("an element with no picture is refused, until --where leaves it out", async () => {
  await writeTfRecord(at("missing"), [{ image: [PNG], id: 0n }, { id: 1n }, { image: [PNG], id: 2n }]);
  for (const flags of [[], ["--skip-damage"]])
    await assertFails(["convert", "missing", "no", "--to", "pictures", ...flags], 1, /element 1.*image.*--where/, {
      cwd,
    });
  assert.ok(!existsSync(at("no")));
  await assert.rejects(collect(toPictures(await open(at("missing")))), { name: "TfDataError", message: /element 1/ });
  assert.deepEqual(
    column(await linesOf("missing", "--where", "has(image)"), (line) => line.id),
    [0, 2],
  );
});

test("a value that is not a picture is refused, until --skip-damage leaves it out", async () => {
  for (const [name, image, ids] of [
    ["text", ["not found"], [0]],
    ["empty", [""], [0]],
    ["number", [404n], [0]],
    ["among-pictures", ["not found", PNG], [0, 1]],
  ]) {
    await writeTfRecord(at(name), [
      { image: [PNG], id: 0n },
      { image, id: 1n },
    ]);
    const args = ["convert", name, `${name}-out`, "--to", "pictures"];
    await assertFails(args, 1, /element 1.*image.*--skip-damage/, { cwd });
    assert.ok(!existsSync(at(`${name}-out`)));
    const { status, stderr } = await tfdata([...args, "--skip-damage"], { cwd });
    assert.match(stderr, /^warning: .*element 1/m);
    assert.equal(status, 0);
    const lines = jsonLines(readFileSync(at(`${name}-out`, "metadata.jsonl"), "utf8"));
    assert.deepEqual(
      column(lines, (line) => line.id),
      ids,
    );
  }
});

test("a picture after a skipped value still gets its own item", async () => {
  await writeTfRecord(at("gap"), [{ frames: [PNG, "broken", PNG], times: [10n, 11n, 12n] }]);
  assert.deepEqual(
    column(await linesOf("gap", "--skip-damage"), (line) => line.times),
    [10, 12],
  );
});

test("a field that holds both numbers and text is refused, since the folder would not load", async () => {
  await writeTfRecord(at("mixed"), [
    { image: [PNG], label: 1n },
    { image: [PNG], label: "cat" },
  ]);
  await assertFails(["convert", "mixed", "no", "--to", "pictures"], 1, /element 1.*label.*--drop/, { cwd });
});

test("--force replaces a folder whose metadata is Parquet", async () => {
  await writeTfRecord(at("nan"), [{ image: [PNG], score: Float32Array.of(NaN) }]);
  for (const flags of [[], ["--force"]])
    await output(["convert", "nan", "again", "--to", "pictures", ...flags], { cwd });
  assert.deepEqual(readdirSync(at("again")), ["00000000.png", "metadata.parquet"]);
});

test("a stream is converted, and its counts say what was skipped", async () => {
  await writeTfRecord(at("piped"), [
    { image: ["broken"], id: 0n },
    { image: [PNG], id: 1n },
  ]);
  const args = ["convert", "-", "piped-out", "--to", "pictures", "--skip-damage"];
  const { stderr } = await tfdata(args, { cwd, input: readFileSync(at("piped")) });
  assert.match(stderr, /^note: found 1 picture\n(.*\n)*warning: skipped 1 element whose(.*\n)*note: wrote 1 element /m);
  assert.equal(readFileSync(at("piped-out/metadata.jsonl"), "utf8"), '{"file_name":"00000001.png","id":1}\n');

  const files = toPictures(await open(at("piped"), { onDamage: "skip" }));
  let next;
  while (!(next = await files.next()).done);
  assert.deepEqual(next.value, { pictures: 1, elements: 2, elementsWithoutPictures: 1 });
});

test("the parts of a split have one schema", async () => {
  await writeTfRecord(at("whole"), [
    { image: pngs(2), boxes: [1n, 2n, 3n], rare: "x" },
    { image: [PNG], boxes: [4n] },
  ]);
  await output(["split", "whole", "parts", "--parts", "a=1,b=1", "--to", "pictures"], { cwd });
  const picture = { element: 0, field: "image", position: 0 };
  assert.deepEqual(jsonLines(readFileSync(at("parts/b/metadata.jsonl"), "utf8")), [
    { file_name: "00000000-0000.png", picture, boxes: [4], rare: null },
  ]);
});

test("a list of objects gives each picture its own, and an element may be nothing but a picture", async () => {
  const metadataOf = async (elements) => {
    const files = await collect(toPictures(elements));
    return jsonLines(Buffer.from(files.at(-1).bytes).toString());
  };
  const objects = ["cat", "dog"].map((label) => ({ crop: PNG, label, file_name: "a" }));
  assert.deepEqual(
    column(await metadataOf([{ objects }]), (line) => line.objects),
    objects.map(({ label }) => ({ label, file_name_stored: "a" })),
  );
  assert.deepEqual(await metadataOf([PNG]), [{ file_name: "00000000.png" }]);
});

test("Parquet's module is needed only for metadata that JSON cannot hold", async () => {
  const rows = (score) => [{ image: PNG, score }];
  await writeDataset(at("finite"), rows(1), { format: "pictures" });
  await assert.rejects(writeDataset(at("no"), rows(NaN), { format: "pictures" }), { message: /formats: \[parquet\]/ });
  const parts = (await collect(toPictures(rows(NaN)))).filter(({ name }) => name === "metadata.parquet");
  assert.match(Buffer.concat(parts.map(({ bytes }) => bytes)).toString("latin1"), /^PAR1.*PAR1$/s);
});
