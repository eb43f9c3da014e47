// Datasets on servers: their secrets, and their failures.
import assert from "node:assert/strict";
import { idFile } from "../../node/reading/files.js";
import { serveFiles } from "../../support/file-server.js";
import { CORS, needsToken } from "../../support/viewer-formats.js";
import { sees } from "../../support/viewer.js";
import { tfdsFiles, viewerTest } from "./shared.js";

const kept = ({ page }) => page.evaluate(() => JSON.stringify([location.href, history.state, document.title]));

viewerTest("the query string of a URL stays out of the page's address", async (viewer, context) => {
  const intercept = (_, response) => !response.req.url.endsWith("?sig=secret") && response.writeHead(403).end();
  const { url, requests } = await serveFiles(context, { data: idFile(0, 3) }, { headers: CORS, intercept });
  await viewer.openUrl(`${url}data?sig=secret`);
  await viewer.tab("Verify");
  await sees(viewer.page.getByRole("status"), /3 elements intact/);
  assert.doesNotMatch(await kept(viewer), /secret/);
  await viewer.button("Close file").click();
  await viewer.page.evaluate(() => history.back());
  await sees(viewer.page.getByRole("status"), /3 elements intact/);
  requests.length = 0;
  await viewer.page.reload();
  await sees(viewer.alert, /Give the whole URL again/);
  assert.deepEqual(requests, []);
});

viewerTest("a token is used by Try again and by the consent to a link, and is never shown", async (viewer, context) => {
  const { page } = viewer;
  const { url } = await serveFiles(context, { a: idFile(0, 3), b: idFile(0, 5) }, needsToken("open-sesame"));
  await viewer.openUrl(`${url}a`, { allowed: url });
  await sees(viewer.alert, /401/);
  assert.equal(await page.getByLabel("Token").getAttribute("type"), "password");
  await page.getByLabel("Token").fill("open-sesame");
  await viewer.button("Try again").click();
  await sees(viewer.fact("Elements"), "3");

  await page.evaluate((url) => (location.hash = new URLSearchParams({ url })), `${url}b`);
  await page.getByLabel("Token").fill("open-sesame");
  await page.getByRole("button", { name: /^Open from/ }).click();
  await sees(viewer.fact("Elements"), "5");
  await viewer.button("Close file").click();
  assert.equal(await page.getByLabel("Token").inputValue(), "");
});

viewerTest("a TFDS URL reports a 500 as such, and opens the split that is there", async (viewer, context) => {
  const files = Object.entries(tfdsFiles("tfds/images/images/1.0.0", "1.0.0/"));
  const habits = {
    headers: CORS,
    intercept: ({ path }, response) => path.endsWith("json") && response.writeHead(500).end(),
  };
  const { url } = await serveFiles(
    context,
    Object.fromEntries(files.filter(([path]) => !path.includes("-train."))),
    habits,
  );
  const showsTest = async () => {
    await viewer.row(0).waitFor();
    assert.equal(await viewer.page.getByLabel("Split").inputValue(), "test");
  };
  await viewer.openUrl(`${url}1.0.0/`);
  await sees(viewer.alert, /dataset_info\.json.*answered 500/);
  habits.intercept = undefined;
  await viewer.button("Try again").click();
  await showsTest();
  await viewer.view(context, `${url}1.0.0/`);
  await showsTest();
  await viewer.page.getByLabel("Split").selectOption("train");
  await sees(viewer.alert, /this shard is missing/);
  await viewer.page.getByLabel("Split").selectOption("test");
  await showsTest();
});
