import assert from "node:assert/strict";
import { tensor, toNpy } from "tfdata-wasm";
import { fixture } from "../../support/command.js";
import { folderWith } from "../../support/numbered.js";
import { JPEG, PNG } from "../../support/pictures.js";
import { sees } from "../../support/viewer.js";
import { viewerTest } from "./shared.js";

viewerTest("opens an array, a folder of pictures and the scalars of a log", async (viewer, context) => {
  await viewer.open({ name: "x.npy", buffer: toNpy(tensor([5n, 6n])) });
  assert.deepEqual(await viewer.cells(1), ["6"]);

  await viewer.open(folderWith(context, { "cat/a.png": PNG, "dog/b.jpg": JPEG }));
  await sees(viewer.fact("Kind"), "pictures");
  assert.match((await viewer.cells(1)).join(" "), /dog\/b\.jpg.*dog/);
  await viewer.inspect(1);
  assert.deepEqual(await viewer.alert.allTextContents(), []);

  await viewer.open(fixture("../conversions/events"));
  await viewer.page.getByLabel("Read records as").selectOption("scalars");
  await sees(viewer.fact("Elements"), "3");
  assert.match((await viewer.cells(1)).join(" "), /loss.*0\.5/);
  await viewer.inspect(1);
  assert.deepEqual(await viewer.alert.allTextContents(), []);
});
