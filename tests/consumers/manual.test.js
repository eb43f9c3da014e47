import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, test } from "node:test";
import { launchBrowser, serveFolder } from "../support/browser.js";
import { typeErrorsIn } from "../support/example-types.js";
import { PAGES, assertPrinted, inPython, testExamples } from "../support/examples.js";
import { apps, install, installation, installed, runInWorkerd } from "./installation.js";

before(install);

const packages = Object.fromEntries(
  ["tfdata-wasm", "@tensorflow/tfjs", "apache-arrow"].map((name) => [name, installed(name)]),
);

async function inPage({ code }) {
  const browser = await launchBrowser();
  const server = await serveFolder(installation, { pages: { "/": code } });
  try {
    const page = await browser.newPage();
    const printed = [];
    page.on("console", (message) => printed.push(message.text()));
    await page.goto(server.url);
    assertPrinted(code, printed.join("\n"));
  } finally {
    await Promise.all([browser.close(), server.close()]);
  }
}

function inWorkerd({ code }) {
  writeFileSync(join(apps, "workerd/slim.js"), `${code}\nexport default { test() {} };`);
  assertPrinted(code, runInWorkerd("slim"));
}

test("every example compiles under strict TypeScript against the installed package", () => {
  assert.deepEqual(typeErrorsIn(PAGES, installation), []);
});

testExamples("docs/exporting.md", {
  testFile: "tests/consumers/manual.test.js",
  packages,
  runners: { python: inPython("TOOLS_PYTHON") },
});
testExamples("docs/packaging.md", { packages, runners: { html: inPage, workerd: inWorkerd } });
