import assert from "node:assert/strict";
import { join } from "node:path";
import { root } from "../../../scripts/shell.js";
import { idFile } from "../../node/reading/files.js";
import { inMemory } from "../../support/corpus.js";
import { folderWith } from "../../support/numbered.js";
import { checkBucket, checkFormat, checkSplits, writeFormats } from "../../support/viewer-formats.js";
import { sees } from "../../support/viewer.js";
import { viewerTest } from "./shared.js";

viewerTest(
  "opens every format that is picked, and loads a module only for a file that needs it",
  async (viewer, context) => {
    const modules = new Set();
    const note = (request) => modules.add(/\/(parquet|array-record)-\w+\.js$/.exec(request.url())?.[1]);
    viewer.page.on("request", note);
    context.after(() => viewer.page.off("request", note));
    await viewer.open({ name: "data", buffer: idFile(0, 1) });
    await viewer.row(0).waitFor();
    for (const format of await writeFormats(context)) {
      await viewer.open(format.path);
      await checkFormat(viewer, format);
      assert.equal(modules.has("parquet"), !!format.needsModule, format.kind);
    }
    assert.ok(!modules.has("array-record"));
    await checkSplits(viewer);
    await viewer.tab("Code");
    await sees(
      viewer.page.getByRole("region", { name: "JavaScript" }),
      /open\("hub", \{ formats: \[parquet\], split: "test" \}\)/,
    );
  },
);

viewerTest("opens the other formats from tfdata view and from a bucket", async (viewer, context) => {
  const formats = await writeFormats(context);
  for (const format of [formats.find(({ kind }) => kind === "pictures"), formats.at(-1)]) {
    await viewer.view(context, format.path);
    await checkFormat(viewer, format);
  }
  await checkSplits(viewer);
  await checkBucket(viewer, context, formats.at(-1));
});

viewerTest("reads the scalars of several TensorBoard runs", async (viewer, context) => {
  const [[name, log]] = inMemory(join(root, "tests/fixtures/conversions/events"));
  await viewer.open(folderWith(context, { [`train/${name}`]: log, [`validation/${name}`]: log }));
  await viewer.button("Read the scalars of all the runs").click();
  await sees(viewer.fact("Elements"), "6");
  await sees(viewer.row(4), /validation.*loss.*0\.5/);
});
