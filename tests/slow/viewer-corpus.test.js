// The viewer on every fixture and every extra dataset.
import { datasetCases, extraDatasetCases } from "../support/corpus.js";
import { checkCase, sees, viewerTests } from "../support/viewer.js";

const viewerTest = viewerTests("chromium");

for (const found of [...datasetCases(), ...extraDatasetCases()]) {
  viewerTest(`shows ${found.name}`, async (viewer) => {
    await checkCase(viewer, found);
    if (found.error || found.kind === "compressed-element") return;
    await viewer.tab("Statistics");
    await sees(viewer.page.getByRole("status"), new RegExp(` over ${found.count.toLocaleString("en-US")} element`));
    await viewer.tab("Code");
    await sees(viewer.page.getByRole("region", { name: "Python" }), /import tensorflow/);
  });
}
