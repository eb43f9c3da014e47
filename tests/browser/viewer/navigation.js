// The person's place: history, links, scrolling, focus, and recovering from a failure.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { idFile } from "../../node/reading/files.js";
import { listen } from "../../support/browser.js";
import { folderWith } from "../../support/numbered.js";
import { sees } from "../../support/viewer.js";
import { viewerTest } from "./shared.js";

const CORS = { "access-control-allow-origin": "*", "cache-control": "no-store" };
const selectedTab = ({ page }) => page.getByRole("tab", { selected: true });
const back = ({ page }) => page.evaluate(() => history.back());

viewerTest("Back returns to the previous view, and a sample's place survives a reload", async (viewer) => {
  await viewer.sample("A table");
  await viewer.inspect(3);
  await viewer.page.reload();
  await sees(viewer.element, /^Element 3/);
  await viewer.tab("Statistics");
  await viewer.page.reload();
  await sees(selectedTab(viewer), "Statistics");
  await back(viewer);
  await sees(viewer.element, /^Element 3/);
  await back(viewer);
  await viewer.element.waitFor({ state: "detached" });
  await back(viewer);
  await sees(viewer.page.getByRole("button"), /^A table.*made-up weather/);
});

viewerTest("a link to another site needs consent, and its title has no escapes", async (viewer, context) => {
  let requests = 0;
  const other = await listen((_, response) => (requests++, response.writeHead(200, CORS).end(idFile(0, 3))));
  context.after(other.close);
  viewer.givenUrl = `${other.url}my%20data.tfrecord`;
  await viewer.page.evaluate((url) => (location.hash = new URLSearchParams({ url, element: 2 })), viewer.givenUrl);
  const consent = viewer.page.getByRole("button", { name: /^Open from/ });
  await consent.waitFor();
  assert.equal(requests, 0);
  await consent.click();
  await sees(viewer.page.getByRole("heading"), "my data.tfrecord");
  await sees(viewer.element, /^Element 2/);
  await viewer.page.reload();
  await sees(viewer.element, /^Element 2/);
});

viewerTest("the table and the gallery keep their place when the tab changes", async (viewer) => {
  const gallery = viewer.page.getByRole("listbox", { name: "Pictures" });
  const scrollTop = (list) => list.evaluate((element) => Math.round(element.scrollTop));
  const scroll = (list, top) =>
    list.evaluate(
      (element, top) =>
        new Promise((done) => {
          element.scrollTop = top;
          setTimeout(done, 200);
        }),
      top,
    );
  await viewer.sample("Pictures with boxes");
  await sees(viewer.fact("Elements"), "40");
  await viewer.row(0).waitFor();
  await scroll(viewer.table, 900);
  await viewer.tab("Gallery");
  await scroll(gallery, 500);
  await viewer.tab("Elements");
  await viewer.row(20).waitFor();
  assert.equal(await scrollTop(viewer.table), 900);
  await viewer.tab("Gallery");
  await gallery.locator("#element-15 canvas").waitFor();
  assert.equal(await scrollTop(gallery), 500);
});

viewerTest("a slow URL shows progress, and a failed read can be tried again", async (viewer, context) => {
  const file = idFile(0, 100_000);
  let [release, isBroken] = [undefined, true];
  const released = new Promise((resolve) => (release = resolve));
  const server = await listen(async ({ headers }, response) => {
    await released;
    const [, first = 0, last] = /(\d+)-(\d*)/.exec(headers.range ?? "") ?? [];
    const end = Math.min(file.length - 1, Number(last || Infinity));
    if (isBroken && end > 2e6) return response.writeHead(404, CORS).end();
    const range = { "content-range": `bytes ${first}-${end}/${file.length}`, "access-control-expose-headers": "*" };
    response.writeHead(206, { ...CORS, ...range }).end(file.subarray(Number(first), end + 1));
  });
  context.after(server.close);
  await viewer.openUrl(`${server.url}data`);
  await viewer.page.getByRole("progressbar", { name: "Opening" }).waitFor();
  release();
  await sees(viewer.alert, /Reading stopped/);
  isBroken = false;
  await viewer.button("Try again").click();
  await sees(viewer.fact("Elements"), "100,000");
});

viewerTest(
  "text that fails is kept, and its error is in view on a phone",
  async (viewer) => {
    await viewer.openUrl(`${viewer.site}missing`);
    await sees(viewer.alert, /404/);
    assert.equal(await viewer.page.getByLabel("From a URL").inputValue(), `${viewer.site}missing`);
    await viewer.paste("0a 0");
    await sees(viewer.alert, /digit missing/);
    assert.equal(await viewer.page.getByLabel("Paste hex or base64").inputValue(), "0a 0");
    const { y, height } = await viewer.alert.boundingBox();
    assert.ok(y >= 0 && y + height <= 500, `the error is at ${y}`);
  },
  { width: 360, height: 500 },
);

viewerTest("the keyboard stays in the page when the view changes", async (viewer) => {
  await viewer.page.getByRole("button", { name: /^A table/ }).press("Enter");
  await viewer.row(0).waitFor();
  assert.ok(await viewer.page.evaluate(() => document.activeElement.closest("main") !== null));
});

viewerTest("two picked files with the same name are both read", async (viewer) => {
  const files = [0, 1].map((id) => ({ name: "data.tfrecord", mimeType: "", buffer: Buffer.from(idFile(id, id + 1)) }));
  await viewer.page.getByLabel("Open files").setInputFiles(files);
  assert.deepEqual([await viewer.cells(0), await viewer.cells(1)], [["0"], ["1"]]);
});

const SPLITS = { "d-train.tfrecord-00000-of-00001": idFile(0, 3), "d-test.tfrecord-00000-of-00001": idFile(7, 8) };

viewerTest("a folder with several families of shards offers the choice", async (viewer, context) => {
  await viewer.open(folderWith(context, SPLITS));
  await viewer.page.getByRole("button", { name: /d-test/ }).click();
  assert.deepEqual(await viewer.cells(0), ["7"]);
  await viewer.button("Choose another dataset").click();
  await viewer.page.getByRole("button", { name: /d-train/ }).click();
  await sees(viewer.fact("Elements"), "3");
});

viewerTest("an empty file and a folder without its metadata say what to do", async (viewer, context) => {
  const path = join(folderWith(context), "empty.tfrecord");
  writeFileSync(path, "");
  await viewer.open(path);
  await sees(viewer.page.getByRole("main"), /0 bytes.*Check that the program/);
  await viewer.open(folderWith(context, { "1/00000000.shard/00000000.snapshot": idFile(0, 1) }));
  await sees(viewer.alert, /snapshot\.metadata is missing.*Copy the whole folder again/);
  assert.doesNotMatch(await viewer.alert.textContent(), /Open folder|Open the folder/);
});

viewerTest("tfdata view opens a pattern, names it in the code, and can be returned to", async (viewer, context) => {
  const cwd = folderWith(context, { "splits/a/data.tfrecord": idFile(0, 2), "splits/b/data.tfrecord": idFile(2, 5) });
  await viewer.view(context, "splits/*/data.tfrecord", { cwd });
  await sees(viewer.fact("Elements"), "5");
  await viewer.tab("Code");
  await sees(viewer.page.getByRole("region", { name: "JavaScript" }), /open\("splits\/\*\/data\.tfrecord"\)/);
  await sees(viewer.page.getByRole("region", { name: "Python" }), /"splits\/a\/data\.tfrecord",\s+"splits\/b\//);
  await viewer.button("Close file").click();
  await viewer.page.getByRole("button", { name: /^Back to/ }).click();
  await sees(viewer.fact("Elements"), "5");
});

viewerTest("tfdata view offers the choice in a folder with several families", async (viewer, context) => {
  await viewer.view(context, ".", { cwd: folderWith(context, SPLITS) });
  await viewer.page.getByRole("button", { name: /d-test/ }).click();
  assert.deepEqual(await viewer.cells(0), ["7"]);
});
