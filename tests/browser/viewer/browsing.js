import assert from "node:assert/strict";
import { join } from "node:path";
import { writeTfRecord } from "tfdata-wasm";
import { sees } from "../../support/viewer.js";
import { scratchFolder, tfRecordFile, viewerTest } from "./shared.js";

const isInView = (row) =>
  row.evaluate((element) => {
    const { left, top, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(left + 10, top + height / 2));
  });

viewerTest("browses over a million elements by index, keyboard, wheel and scrollbar", async (viewer, context) => {
  const { page, table } = viewer;
  const COUNT = 1_200_000;
  const path = join(scratchFolder(context), "many.tfrecord");
  function* records() {
    for (let index = 0; index < COUNT; index++) yield Buffer.from(`r${index}`);
  }
  await writeTfRecord(path, records());
  const shows = async (index) => {
    assert.deepEqual(await viewer.cells(index), [`r${index}`]);
    assert.ok(await isInView(viewer.row(index)), `row ${index} is out of view`);
  };

  await viewer.open(path);
  await shows(0);
  await sees(viewer.fact("Elements"), "1,200,000");
  await viewer.jump("765,432");
  await shows(765_432);
  await table.hover();
  await page.mouse.wheel(0, 900);
  await shows(765_432 + 40);
  await table.press("ArrowUp");
  await shows(765_431);
  await table.press("End");
  await shows(COUNT - 1);
  await table.press("Home");
  await shows(0);
  await table.evaluate((scroller) => (scroller.scrollTop = scroller.scrollHeight));
  await shows(COUNT - 1);
  assert.ok((await table.getByRole("row").count()) < 60);

  await viewer.jump(-2);
  await table.press("Enter");
  await sees(viewer.element, /r1199998/);
  await table.press("ArrowUp");
  await sees(viewer.element, /r1199997/);
  await table.press("Escape");
  await viewer.element.waitFor({ state: "detached" });
  await viewer.jump(COUNT);
  await sees(viewer.alert, "The last index is 1,199,999.");

  await viewer.tab("Statistics");
  await viewer.button("Cancel").click();
  await sees(page.getByRole("tabpanel"), /Cancelled/);
});

viewerTest("picks columns, and finds one among hundreds", async (viewer) => {
  const row = Object.fromEntries(Array.from({ length: 300 }, (_, at) => [`f${1000 + at}`, BigInt(at)]));
  await viewer.open(await tfRecordFile([row]));
  assert.equal((await viewer.cells(0)).length, 40);
  await viewer.button("Columns 40 of 300").click();
  await viewer.button("All").click();
  assert.equal((await viewer.cells(0)).length, 300);
  await viewer.button("None").click();
  await viewer.page.getByLabel("Find a field").fill("1299");
  await viewer.page.getByRole("checkbox", { name: "f1299" }).check();
  assert.deepEqual(await viewer.cells(0), ["299"]);
  await viewer.page.keyboard.press("Escape");
  await viewer.row(0).getByRole("gridcell").click();
  await sees(viewer.field("f1299"), /299\.npy/);
});

viewerTest("shows exact short forms, and a column that only a later element has", async (viewer) => {
  const first = { big: 2n ** 63n - 1n, floats: Float32Array.of(0.1, -0, NaN), raw: Uint8Array.of(255, 0), text: "né" };
  await viewer.open(await tfRecordFile([first, { late: ["a", "b"] }]));
  assert.deepEqual(await viewer.cells(1), ["–", "–", "–", "–", '["a", "b"]']);
  assert.deepEqual(await viewer.cells(0), ["9223372036854775807", "[0.1, -0, NaN]", "0xff00", "né", "–"]);
});

viewerTest("shows thumbnails, and a gallery that opens its elements", async (viewer) => {
  await viewer.sample("Pictures with boxes");
  await viewer.row(0).getByRole("img", { name: "image/encoded" }).waitFor();
  await viewer.tab("Gallery");
  const gallery = viewer.page.getByRole("listbox", { name: "Pictures" });
  await gallery.getByRole("option").nth(2).getByRole("img").click();
  await sees(viewer.element, /^Element 2/);
  await gallery.press("End");
  await sees(viewer.element, /^Element 39/);
  await gallery.getByRole("option", { selected: true }).getByRole("img").waitFor();
});
