// Folders that hold several datasets or splits, or that lack a part.
import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { idFile } from "../../node/reading/files.js";
import { folderWith } from "../../support/numbered.js";
import { PNG } from "../../support/pictures.js";
import { sees } from "../../support/viewer.js";
import { tfdsFiles, viewerTest } from "./shared.js";

const title = ({ page }) => page.getByRole("heading", { level: 1 });
const choose = ({ page }, name) => page.getByRole("button", { name }).click();

async function checkChoices(viewer) {
  const split = viewer.page.getByLabel("Split");
  await choose(viewer, /images$/);
  await sees(title(viewer), "images/1.0.0");
  await split.focus();
  await split.selectOption("test");
  await viewer.page.locator("#split:focus").waitFor();
  assert.equal(await split.inputValue(), "test");
  await viewer.filter("label == 1");
  await viewer.button("Choose another dataset").click();
  await choose(viewer, /depth$/);
  await viewer.row(0).waitFor();
  assert.equal(await viewer.page.getByLabel("Filter", { exact: true }).inputValue(), "");
}

viewerTest("another dataset of a folder starts without the split and the filter", async (viewer, context) => {
  const files = {
    ...tfdsFiles("tfds/images/images/1.0.0", "images/1.0.0/"),
    ...tfdsFiles("folders/float-image", "depth/"),
  };
  const folder = folderWith(context, files);
  await viewer.open(folder);
  await checkChoices(viewer);
  await viewer.view(context, folder);
  await checkChoices(viewer);
});

viewerTest(
  "a TFDS folder keeps its class names beside a .proto file, and says what it lacks",
  async (viewer, context) => {
    const files = tfdsFiles("tfds/images/images/1.0.0");
    const without = (...names) =>
      folderWith(
        context,
        Object.fromEntries(Object.entries(files).filter(([path]) => !names.some((name) => path.includes(name)))),
      );
    const main = viewer.page.getByRole("main");
    await viewer.open(folderWith(context, { ...files, "a.proto": 'syntax = "proto3"; message A { int32 a = 1; }' }));
    await sees(viewer.row(0), /1 dog/);
    await viewer.open(without("labels", "-train."));
    await sees(main, /has no label\.labels\.txt/);
    assert.equal(await viewer.page.getByLabel("Split").inputValue(), "test");
    for (const names of [["dataset_info"], ["dataset_info", "-train."]]) {
      await viewer.open(without(...names));
      await sees(main, /dataset_info\.json is missing/);
    }
    await viewer.open({ name: "dataset_info.json", buffer: files["dataset_info.json"] });
    await sees(viewer.alert, /only describes a dataset.*Use Open folder/);
  },
);

viewerTest("tfdata view offers the choice among the files that a pattern matches", async (viewer, context) => {
  const names = ["data/d-train.tfrecord-00000-of-00001", "data/d-test.tfrecord-00000-of-00001"];
  const cwd = folderWith(context, { [names[0]]: idFile(0, 3), [names[1]]: idFile(7, 8) });
  for (const paths of ["data/*", names]) {
    await viewer.view(context, paths, { cwd });
    await choose(viewer, /d-test/);
    assert.deepEqual(await viewer.cells(0), ["7"]);
  }
});

viewerTest(
  "names mixed compressions, a file that has changed, and a search that finds nothing",
  async (viewer, context) => {
    const folder = folderWith(context, { "part-0": idFile(0, 2), "part-1": gzipSync(idFile(2, 4)) });
    await viewer.open(folder);
    await sees(viewer.fact("Compression"), "none, gzip");
    appendFileSync(join(folder, "part-0"), idFile(4, 5));
    await viewer.tab("Verify");
    await sees(viewer.alert, /has changed since it was opened.*Open it again/);

    await viewer.open({ name: "a.png", buffer: PNG });
    await viewer.page.getByLabel("Search it for intact records").selectOption("none");
    await sees(viewer.alert, /found no intact record/);
    assert.doesNotMatch(await viewer.page.getByRole("main").textContent(), /dataset is damaged|repaired/);
  },
);
