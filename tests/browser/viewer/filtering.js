import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { unzipSync } from "fflate";
import { idFile } from "../../node/reading/files.js";
import { serveFiles } from "../../support/file-server.js";
import { range } from "../../support/numbered.js";
import { JPEG } from "../../support/pictures.js";
import { sees } from "../../support/viewer.js";
import { tfRecordFile, viewerTest } from "./shared.js";

const rows = range(500).map((id) => ({ id: BigInt(id), name: id % 100 === 7 ? "cat" : "dog", image: [JPEG] }));

viewerTest("filters the table, keeps the original indexes, and exports the matches", async (viewer) => {
  await viewer.open(await tfRecordFile(rows));
  await viewer.filter('nmae == "cat"');
  await sees(viewer.alert, /closest name is "name"/);
  await viewer.filter('name == "cat" && id > 300');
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
  await viewer.filter("id < 2");
  await viewer.tab("Code");
  await sees(viewer.page.getByRole("region", { name: "JavaScript" }), /\.filter\("id < 2"\)/);
  await viewer.page.getByText("There is no Python for a filter").waitFor();
  assert.equal(await viewer.page.getByRole("region", { name: "Python" }).count(), 0);
  await viewer.tab("Elements");
  await viewer.filter("");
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

viewerTest("a filter that replaces a running one is not stopped by it", async (viewer) => {
  // Matches that come slowly keep the first filter's table asking for rows.
  const block = gzipSync(Buffer.concat([idFile(1, 2), ...Array(30_000).fill(idFile(0, 1))]));
  await viewer.open({ name: "data.gz", buffer: Buffer.concat(Array(40).fill(block)) });
  for (const [first, second, matches] of [
    ["id == 1", "id > 0", /40 matching elements(?! so far)/],
    ["id >= 1", "id > 1", /0 matching elements(?! so far)/],
  ]) {
    await viewer.filter(first);
    await sees(viewer.page.getByRole("search"), /[1-9]\d* matching/);
    await viewer.filter(second);
    await sees(viewer.page.getByRole("search"), matches);
    assert.deepEqual(await viewer.alert.allTextContents(), []);
  }
});

viewerTest("finds the rows in which a number is text, from the box and from Statistics", async (viewer) => {
  const search = viewer.page.getByRole("search");
  const ages = range(100).map((id) => ({ age: id % 10 === 3 ? "n/a" : Float32Array.of(id === 5 ? NaN : id) }));
  await viewer.open(await tfRecordFile(ages));
  await viewer.filter("age > 90");
  await sees(search, /^8 matching/);
  for (const [link, matches] of [
    ["n/a", /^10 matching/],
    ["99", /^1 matching/],
    ["1", /^1 matching/],
  ]) {
    await viewer.tab("Statistics");
    await sees(viewer.page.getByRole("tabpanel"), /over 100 elements.*do not follow the filter/);
    await sees(viewer.page.getByRole("region", { name: "age" }), /Present 100%Of another kind 10Min/);
    await viewer.button(link).click();
    await sees(search, matches);
  }
  await sees(viewer.row(0).getByRole("rowheader"), "5");
});
