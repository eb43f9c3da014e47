// The viewer's main path in Firefox.
import { readFileSync } from "node:fs";
import { datasetCase } from "../support/corpus.js";
import { serveFiles } from "../support/file-server.js";
import { checkBucket, checkFormat, checkSplits, needsToken, writeFormats } from "../support/viewer-formats.js";
import { checkCase, sees, viewerTests } from "../support/viewer.js";

const viewerTest = viewerTests("firefox");

viewerTest("opens a picked file", (viewer) => checkCase(viewer, datasetCase("tfrecord-gzip")));

viewerTest("browses, draws, judges and verifies the samples", async (viewer) => {
  const { page } = viewer;
  await viewer.sample("Pictures with boxes");
  await viewer.row(0).getByRole("img").waitFor();
  await viewer.inspect(0);
  await sees(viewer.field("image/encoded"), /256 × 192/);
  await viewer.button("Close file").click();

  await viewer.sample("A table");
  await sees(viewer.fact("Elements"), "1,000");
  await viewer.jump(999);
  await sees(viewer.row(999).getByRole("gridcell").first(), "999");
  await viewer.tab("Statistics");
  await sees(page.getByRole("status"), "6 fields over 1,000 elements");
  await viewer.tab("Verify");
  await sees(page.getByRole("status"), /No problems found/);
  await viewer.button("Close file").click();

  await viewer.sample("TensorSpecProto");
  await viewer.tab("JSON");
  await sees(page.getByRole("tabpanel"), /"name": "image"/);
});

viewerTest("opens every other format from tfdata view", async (viewer, context) => {
  for (const format of await writeFormats(context)) {
    await viewer.view(context, format.path);
    await checkFormat(viewer, format);
  }
  await checkSplits(viewer);
});

viewerTest("sends a token to a server and to a bucket", async (viewer, context) => {
  const [file, folder] = (await writeFormats(context)).slice(-2);
  const { url } = await serveFiles(context, { "a.parquet": readFileSync(file.path) }, needsToken("open-sesame"));
  await viewer.openUrl(`${url}a.parquet`, { token: "open-sesame" });
  await checkFormat(viewer, file);
  await checkBucket(viewer, context, folder);
});
