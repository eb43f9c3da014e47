import assert from "node:assert/strict";
import axe from "axe-core";
import { sees } from "../../support/viewer.js";
import { tfRecordFile, viewerTest } from "./shared.js";

async function audit({ page }, view) {
  const findings = await page.evaluate(async () => {
    const { violations } = await globalThis.axe.run({ resultTypes: ["violations"], preload: false });
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    const overflow = document.documentElement.scrollWidth > innerWidth ? ["the page scrolls sideways"] : [];
    return [...serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`), ...overflow];
  });
  assert.deepEqual(findings, [], view);
}

async function auditEveryView(viewer, colorScheme) {
  const { page } = viewer;
  await page.emulateMedia({ colorScheme });
  await page.evaluate(axe.source);
  await audit(viewer, "start");
  await viewer.sample("Pictures with boxes");
  await viewer.inspect(1);
  await audit(viewer, "an element");
  await viewer.button("Close element").click();
  const ready = { Gallery: "canvas", Statistics: ".card", Code: '[aria-label="Python"]', Export: ".card" };
  for (const [tab, selector] of Object.entries(ready)) {
    await viewer.tab(tab);
    await page.locator(selector).first().waitFor();
    await audit(viewer, tab);
  }
  await viewer.button("Close file").click();
  await viewer.sample("A damaged file");
  await viewer.tab("Verify");
  await page.getByRole("list", { name: "Problems" }).waitFor();
  await audit(viewer, "damage");
  await viewer.button("Close file").click();
  await viewer.sample("CompressedElement");
  for (const [tab, selector] of Object.entries({ Tree: ".tree", Text: "textarea", Wire: "mark" })) {
    await viewer.tab(tab);
    await page.locator(selector).first().waitFor();
    await audit(viewer, tab);
  }
}

viewerTest("has no serious axe finding, light and wide", (viewer) => auditEveryView(viewer, "light"));
viewerTest("has no serious axe finding, dark on a phone", (viewer) => auditEveryView(viewer, "dark"), {
  width: 360,
  height: 740,
});

viewerTest("keeps names and values from a file as text", async (viewer) => {
  const { page } = viewer;
  const markup = '<b id="from-file">"bold"</b>';
  const svg = '<svg xmlns="http://www.w3.org/2000/svg" id="from-file"><rect width="9" height="9"/></svg>';
  const row = Object.fromEntries([
    [markup, markup],
    ["__proto__", 1n],
    ["kind", "tensor"],
    ["svg", svg],
  ]);
  await viewer.open(await tfRecordFile([row], "<i id=from-file>.tfrecord"));
  assert.deepEqual(await viewer.cells(0), ["1", markup, "tensor", svg]);
  await viewer.inspect(0);
  await sees(viewer.field("svg").locator("p"), svg);
  assert.equal(await page.locator("#from-file, main img, main canvas").count(), 0);
  await viewer.tab("Statistics");
  await sees(page.getByRole("heading"), markup);
  await viewer.tab("Code");
  await sees(page.getByRole("region", { name: "Python" }), /<b id=\\?"from-file/);
  assert.equal(await page.locator("#from-file").count(), 0);
});

viewerTest("has a policy with no inline script and no eval", async ({ page }) => {
  const policy = await page.locator('meta[http-equiv="Content-Security-Policy"]').getAttribute("content");
  assert.match(policy, /^default-src 'none'; script-src 'self' 'wasm-unsafe-eval';/);
  assert.doesNotMatch(policy, /'unsafe-/);
});
