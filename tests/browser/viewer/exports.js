// What a repair or an export keeps, refuses and says.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { unzipSync } from "fflate";
import { listSplits, open, toPlain } from "tfdata-wasm";
import { parquet } from "tfdata-wasm/parquet";
import { root } from "../../../scripts/shell.js";
import { idFile } from "../../node/reading/files.js";
import { output } from "../../support/command.js";
import { collect, datasetCase } from "../../support/corpus.js";
import { folderWith, range } from "../../support/numbered.js";
import { PNG } from "../../support/pictures.js";
import { sees } from "../../support/viewer.js";
import { tfRecordFile, viewerTest } from "./shared.js";

const unzipped = ({ bytes }) => new Map(Object.entries(unzipSync(bytes)));
const outcome = ({ page }) => page.getByRole("tabpanel").getByRole("status");

viewerTest("a repair is that of the command, however the records are shown", async (viewer, context) => {
  const pixels = (id) => new Uint8Array(id % 10 === 9 ? 3 : 4);
  const plain = await tfRecordFile(range(2000).map((id) => ({ pixels: pixels(id) })));
  const lists = await tfRecordFile(Array(1000).fill({ context: { pixels: pixels(0) }, featureLists: { s: [[1n]] } }));
  const data = Buffer.concat([plain.buffer, lists.buffer]);
  data[10 * (data.readUInt32LE(0) + 16) + 14] ^= 1;
  const cwd = folderWith(context, { data });
  await output(["repair", "data", "copy"], { cwd });
  await viewer.open(join(cwd, "data"));
  await viewer.row(0).waitFor();
  await viewer.page.getByText("Read a feature as an array").click();
  await viewer.page.getByLabel("Shape").fill("2, 2");
  await viewer.button("Apply").click();
  await sees(viewer.about, /pixels uint8 \[2, 2\]/);
  const { bytes } = await viewer.download(viewer.button("Download a repaired copy"));
  assert.ok(bytes.equals(readFileSync(join(cwd, "copy"))));
  await sees(viewer.alert, /Saved data-repaired\.tfrecord.*: 2,999 elements/);
});

viewerTest("the notice and each export say that the rest of a damaged gzip file is left out", async (viewer) => {
  const buffer = gzipSync(idFile(0, 20_000));
  await viewer.open({ name: "data.gz", buffer: buffer.fill(0xff, buffer.length >> 2, (buffer.length >> 2) + 64) });
  await sees(viewer.alert, /damaged\. The rest of the file is left out/);
  await viewer.tab("Export");
  for (const format of ["CSV", "TFRecord"]) {
    await viewer.download(viewer.button(`Download ${format}`));
    await sees(outcome(viewer), /Saved.*the rest of the file is left out/);
  }
});

viewerTest("an export of pictures stops at a missing or a broken one, and names its own filter", async (viewer) => {
  const image = (id) => (id % 10 === 3 ? {} : { image: id % 10 === 7 ? "broken" : PNG });
  await viewer.open(await tfRecordFile(range(100).map((id) => ({ id: BigInt(id), ...image(id) }))));
  await viewer.row(0).getByRole("img").waitFor();
  await viewer.tab("Export");
  await viewer.button("Download pictures").click();
  await sees(viewer.alert, /Nothing was saved.*element 3.*holds no picture.*has\(image\)/);
  await viewer.tab("Elements");
  await viewer.filter("has(image)");
  await viewer.tab("Export");
  await viewer.button("Download pictures").click();
  await sees(viewer.alert, /Nothing was saved.*is not a picture/);
  assert.equal(unzipped(await viewer.download(viewer.button("Leave out what cannot be read"))).size, 80 + 1);
  await viewer.tab("Elements");
  await viewer.filter("id < 2");
  await viewer.tab("Export");
  await sees(outcome(viewer), /80 elements where has\(image\)\..*because of 10 problems/);
});

viewerTest("an export offers the option that its refusal names", async (viewer) => {
  await viewer.open({ name: "rows.jsonl", buffer: Buffer.from('{"x":0.123456789012,"m":[[1,2],[3,4]]}\n') });
  await viewer.tab("Export");
  await viewer.button("Download TFRecord").click();
  await viewer.page.getByRole("button", { name: /^(Round the floats|Drop the shapes)/ }).click();
  const saved = await viewer.download(viewer.page.getByRole("button", { name: /^(Round the floats|Drop the shapes)/ }));
  const element = await (await open(saved.bytes)).get(0);
  assert.deepEqual(toPlain(element), { m: [1n, 2n, 3n, 4n], x: [Math.fround(0.123456789012)] });
  await sees(outcome(viewer), /You accepted: .*Round the floats/);

  await viewer.open({ name: "rows.csv", buffer: Buffer.from("a,b,c\n1,2,\n3,4,5\n6,oops,7\n") });
  await sees(viewer.page.getByRole("status"), /line 4.*makes all of it text\.$/);
  await viewer.tab("Export");
  await viewer.button("Download NumPy").click();
  await viewer.button("Take b as string").click();
  assert.deepEqual([...unzipped(await viewer.download(viewer.button("Leave out c"))).keys()], ["a.npy", "b.npy"]);
});

viewerTest("writes TFDS and Hugging Face folders with every split, and ArrayRecord", async (viewer) => {
  const { path, splits, classNames } = datasetCase("images", join(root, "tests/fixtures/tfds"));
  await viewer.open(path);
  await viewer.tab("Export");
  const save = (title) => viewer.download(viewer.page.getByRole("button", { name: new RegExp(`^Download ${title}`) }));
  const labels = async (source, options) =>
    (await collect(await open(source, { split: "test", ...options }))).map(({ label }) => toPlain(label));
  for (const title of ["TFDS", "Hugging Face"]) {
    const [folder, options] = [unzipped(await save(title)), { formats: [parquet] }];
    assert.deepEqual((await listSplits(folder, options)).sort(), ["test", "train"]);
    assert.deepEqual(await labels(folder, options), await labels(path));
    assert.deepEqual((await open(folder, { ...options, split: "train" })).classNames, classNames);
  }
  assert.equal((await save("ArrayRecord")).name, "images-train.array_record");
  await sees(outcome(viewer), new RegExp(`: ${splits.train.count} elements`));
});
