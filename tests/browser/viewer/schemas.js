import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { bytesOf, framed, nested, number } from "../../node/reading/files.js";
import { fixture } from "../../support/command.js";
import { JPEG } from "../../support/pictures.js";
import { sees } from "../../support/viewer.js";
import { viewerTest, widthOf } from "./shared.js";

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

viewerTest("numbers a field by its item, when only some items have it", async (viewer) => {
  const cameras = [nested(4, nested(2, JPEG)), nested(4, nested(1, "left")), nested(4), nested(4, nested(1, "rear"))];
  await viewer.page
    .getByLabel("Open files")
    .setInputFiles([file("frames", framed([bytesOf(number(1, 1), ...cameras)])), frame, geometry]);
  await sees(viewer.row(0), /\[None, left, None, rear\]/);
  await viewer.inspect(0);
  const items = await viewer.field("cameras.name").getByRole("listitem").allTextContents();
  assert.deepEqual(items, ["0None", "1leftbytes", "2None", "3rearbytes"]);
});

viewerTest("opens a picture and a long text in a message's tree", async (viewer) => {
  const text = `${"word ".repeat(200)}end`;
  const message = file("frame.pb", bytesOf(number(1, 1), nested(4, nested(1, text), nested(2, JPEG))));
  await viewer.page.getByLabel("Open files").setInputFiles([message, frame, geometry]);
  await viewer.page.getByLabel("Message type").selectOption("cars.Frame");
  const tree = viewer.page.getByRole("tabpanel");
  await tree.locator("summary", { hasText: /^image JPEG/ }).press("Enter");
  assert.ok((await widthOf(tree.getByRole("img"))) > 0);
  await tree.locator("summary", { hasText: /^name/ }).click();
  await sees(tree.locator(".text"), text);
});

viewerTest("asks before adding or removing a .proto file discards an edit", async (viewer) => {
  const { page } = viewer;
  const editor = page.getByRole("textbox", { name: "Text format" });
  const remove = viewer.button("Remove the .proto files");
  const add = () => page.getByLabel("Open files").setInputFiles([geometry]);
  const answer = (action, reply) =>
    Promise.all([page.waitForEvent("dialog").then((dialog) => dialog[reply]()), action()]);
  await viewer.sample("TensorSpecProto");
  await viewer.tab("Text");
  await editor.fill('name: "kept"');
  await answer(add, "dismiss");
  assert.deepEqual([await editor.inputValue(), await remove.count()], ['name: "kept"', 0]);
  await answer(add, "accept");
  await remove.waitFor();
  await editor.fill('name: "kept too"');
  await answer(() => remove.click(), "dismiss");
  assert.deepEqual([await editor.inputValue(), await remove.count()], ['name: "kept too"', 1]);
  await answer(() => remove.click(), "accept");
  await remove.waitFor({ state: "detached" });
});
