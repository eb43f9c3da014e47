import assert from "node:assert/strict";
import { unzipSync } from "fflate";
import { serveFiles } from "../../support/file-server.js";
import { range } from "../../support/numbered.js";
import { JPEG } from "../../support/pictures.js";
import { sees } from "../../support/viewer.js";
import { tfRecordFile, viewerTest } from "./shared.js";

const rows = range(500).map((id) => ({ id: BigInt(id), name: id % 100 === 7 ? "cat" : "dog", image: [JPEG] }));

async function filter(viewer, condition) {
  await viewer.page.getByLabel("Filter", { exact: true }).fill(condition);
  await viewer.page.keyboard.press("Enter");
}

viewerTest("filters the table, keeps the original indexes, and exports the matches", async (viewer) => {
  await viewer.open(await tfRecordFile(rows));
  await filter(viewer, 'nmae == "cat"');
  await sees(viewer.alert, /closest name is "name"/);
  await filter(viewer, 'name == "cat" && id > 300');
  await sees(viewer.page.getByRole("search"), /2 matching elements(?! so far)/);
  await sees(viewer.row(1).getByRole("rowheader"), "407");

  await viewer.tab("Export");
  const saved = async (format) => (await viewer.download(viewer.button(`Download ${format}`))).bytes;
  assert.deepEqual(await saved("TFRecord"), (await tfRecordFile([rows[307], rows[407]])).buffer);
  assert.match(String(await saved("plain JSON lines")), /^\{"id":307,.*\n\{"id":407,.*\n$/);
  assert.deepEqual(Object.keys(unzipSync(await saved("pictures"))), ["00000000.jpg", "00000001.jpg", "metadata.jsonl"]);
  assert.match((await saved("Parquet")).toString("latin1"), /^PAR1[^]*PAR1$/);
});

viewerTest("shows no Python that would ignore the filter", async (viewer) => {
  await viewer.open(await tfRecordFile(rows));
  await filter(viewer, "id < 2");
  await viewer.tab("Code");
  await sees(viewer.page.getByRole("region", { name: "JavaScript" }), /\.filter\("id < 2"\)/);
  await viewer.page.getByText("There is no Python for a filter").waitFor();
  assert.equal(await viewer.page.getByRole("region", { name: "Python" }).count(), 0);
  await viewer.tab("Elements");
  await filter(viewer, "");
  await viewer.tab("Code");
  await sees(viewer.page.getByRole("region", { name: "Python" }), /TFRecordDataset/);
});

viewerTest("filters to a value or an extreme that is clicked in Statistics", async (viewer) => {
  await viewer.open(await tfRecordFile(rows));
  await viewer.tab("Statistics");
  await viewer.button("499").click();
  await sees(viewer.row(0).getByRole("rowheader"), "499");
  await viewer.tab("Statistics");
  await viewer.button("cat").click();
  await sees(viewer.page.getByRole("search"), /5 matching elements/);
});

viewerTest("sends a token to its URL, and keeps it nowhere else", async (viewer, context) => {
  const { page } = viewer;
  const headers = { "access-control-allow-origin": "*", "access-control-allow-headers": "authorization, range" };
  const { url } = await serveFiles(
    context,
    { data: (await tfRecordFile(rows)).buffer },
    {
      headers,
      intercept: (_, response) =>
        response.req.headers.authorization !== "Bearer open-sesame" &&
        response.writeHead(response.req.method === "OPTIONS" ? 204 : 401).end(),
    },
  );
  await page.getByLabel("From a URL").fill((viewer.givenUrl = `${url}data`));
  await viewer.button("Open URL").click();
  await sees(viewer.alert, /401/);
  await page.getByLabel("Token").fill("open-sesame");
  await viewer.button("Open URL").click();
  await sees(viewer.fact("Elements"), "500");
  await viewer.tab("Code");
  await viewer.button("Copy Python").waitFor();
  const kept = await page.evaluate(() =>
    JSON.stringify([location.href, history.state, localStorage, sessionStorage, document.body.innerHTML]),
  );
  assert.ok(!kept.includes("open-sesame"));
});

viewerTest(
  "explains a token or a password that cannot be sent, and keeps both out of the address",
  async (viewer, context) => {
    const { page } = viewer;
    const { url, requests } = await serveFiles(context, {});
    await page.getByLabel("From a URL").fill(`${url.replace("//", "//me:open-sesame@")}data`);
    await viewer.button("Open URL").click();
    await sees(viewer.alert, /a password cannot be opened/);
    assert.doesNotMatch(await page.evaluate(() => JSON.stringify([location.href, history.state])), /open-sesame/);
    await page.getByLabel("From a URL").fill(`${url}data`);
    await page.getByLabel("Token").fill("cut…");
    await viewer.button("Open URL").click();
    await sees(viewer.alert, /token has a character/);
    assert.deepEqual(requests, []);
  },
);
