// The viewer on the whole corpus, and on real files from public repositories.
import { join } from "node:path";
import { datasetCases } from "../support/corpus.js";
import { checkCase, sees, viewerTests } from "../support/viewer.js";

const viewerTest = viewerTests("chromium");

for (const found of [...datasetCases(), ...datasetCases(join(process.env.SHARED, "public"))]) {
  viewerTest(`shows ${found.name}`, async (viewer) => {
    await checkCase(viewer, found);
    if (found.error || found.kind === "compressed-element") return;
    await viewer.tab("Statistics");
    await sees(viewer.page.getByRole("status"), new RegExp(` over ${found.count.toLocaleString("en-US")} element`));
    await viewer.tab("Code");
    await sees(viewer.page.getByRole("region", { name: "Python" }), /import tensorflow/);
  });
}
