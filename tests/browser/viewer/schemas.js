import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { bytesOf, framed, nested, number } from "../../node/reading/files.js";
import { fixture } from "../../support/command.js";
import { JPEG } from "../../support/pictures.js";
import { sees } from "../../support/viewer.js";
import { viewerTest } from "./shared.js";

const file = (name, bytes) => ({ name, mimeType: "", buffer: Buffer.from(bytes) });
const frames = file(
  "frames",
  framed([1, 2].map((time) => bytesOf(number(1, time), nested(4, nested(1, "front left"), nested(2, JPEG))))),
);
const [frame, geometry] = ["cars/frame.proto", "common/geometry.proto"].map((path) =>
  file(path.split("/")[1], readFileSync(fixture(`../schemas/${path}`))),
);

viewerTest("shows records by field number, and by name once their .proto files are given", async (viewer) => {
  const { page } = viewer;
  await viewer.open(frames);
  await viewer.inspect(0);
  await sees(viewer.element, /front left/);
  await viewer.element.getByRole("img").first().waitFor();
  assert.deepEqual(await viewer.alert.allTextContents(), []);

  await page.getByLabel("Open files").setInputFiles([frame, geometry]);
  await sees(page.getByRole("columnheader"), /cameras\.name/);
  assert.equal(await page.getByLabel("Read records as").inputValue(), "cars.Frame");
});

viewerTest("takes .proto files together with the data, and names a missing import", async (viewer) => {
  const { page } = viewer;
  await page.getByLabel("Open files").setInputFiles([frames, frame]);
  await sees(viewer.alert, /common\/geometry\.proto/);
  await viewer.row(0).waitFor();
  await page.getByLabel("Open files").setInputFiles([frames, frame, geometry]);
  await sees(page.getByRole("columnheader"), /timestampMicros/);
});
