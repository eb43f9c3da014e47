import assert from "node:assert/strict";
import { join } from "node:path";
import { root } from "../../../scripts/shell.js";
import { datasetCase } from "../../support/corpus.js";
import { sees } from "../../support/viewer.js";
import { tfRecordFile, viewerTest } from "./shared.js";

const tfdsCase = (name) => datasetCase(name, join(root, "tests/fixtures/tfds"));

viewerTest("opens a TFDS folder with its splits and class names", async (viewer) => {
  const { path, splits, classNames } = tfdsCase("images");
  const named = new RegExp(`\\d (${classNames[0].names.join("|")})`);
  await viewer.open(path);
  await sees(viewer.fact("Elements"), String(splits.train.count));
  await sees(viewer.row(0), named);
  await viewer.page.getByLabel("Split").selectOption("test");
  await sees(viewer.fact("Elements"), String(splits.test.count));
  await viewer.tab("Statistics");
  await sees(viewer.page.getByRole("list", { name: /label/ }), named);
  await viewer.tab("Code");
  await sees(viewer.page.getByRole("region", { name: "JavaScript" }), /split: "test"/);
});

viewerTest("opens a TFDS folder at a URL, and names the classes of its boxes", async (viewer) => {
  const { path, classNames } = tfdsCase("catalog-voc");
  await viewer.page.getByLabel("From a URL").fill(`${viewer.site}${path.slice(root.length + 1)}/`);
  await viewer.button("Open URL").click();
  await viewer.tab("Gallery");
  const { names } = classNames.find(({ path }) => String(path) === "objects,label");
  await sees(viewer.page.getByRole("option").locator(".box"), new RegExp(names.join("|")));
});

viewerTest("opens an ArrayRecord file", async (viewer) => {
  const { path, count } = datasetCase("default", join(root, "tests/fixtures/array-record"));
  await viewer.open(path);
  await sees(viewer.fact("Elements"), String(count));
  await sees(viewer.fact("Compression"), "zstd");
});

viewerTest("plays an RLDS episode", async (viewer) => {
  await viewer.sample("Robot episodes");
  await viewer.inspect(1);
  const player = viewer.page.getByRole("region", { name: "Episode" });
  await player.getByRole("img", { name: "observation.wrist_image" }).waitFor();
  await sees(player, /1 of 20.*Move to the blue block/);
  await player.getByLabel("Step").fill("17");
  await sees(player.getByRole("img", { name: "Line plot of reward" }), /\[17\]/);
  await viewer.button("Play").click();
  await sees(player, /Play20 of 20/);
});

viewerTest("reads bytes as an array on request, and puts that in the code", async (viewer) => {
  await viewer.open(await tfRecordFile([{ pixels: Uint8Array.of(1, 2, 3, 255), z: 7n }]));
  await viewer.row(0).waitFor();
  await viewer.page.getByText("Read a feature as an array").click();
  await viewer.page.getByLabel("Shape").fill("3x3");
  await viewer.button("Apply").click();
  await sees(viewer.page.getByRole("status"), /do not fit the declared features.*4 values were found/);
  assert.equal(await viewer.page.getByLabel("Shape").inputValue(), "3, 3");
  await viewer.page.getByLabel("Shape").fill("2x2");
  await viewer.button("Apply").click();
  await sees(viewer.about, /pixels uint8 \[2, 2\]/);
  assert.deepEqual(await viewer.cells(0), ["[[1, 2], [3, 255]]", "7"]);
  await viewer.tab("Code");
  await sees(viewer.page.getByRole("region", { name: "JavaScript" }), /"shape":\[2,2\],"encoding":"raw"/);
  await sees(
    viewer.page.getByRole("region", { name: "Python" }),
    /from_bytes\(stored\["pixels"\], tf\.uint8\), \[2, 2\]/,
  );
});
