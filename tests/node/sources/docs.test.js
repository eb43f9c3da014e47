import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after } from "node:test";
import { serveFolder } from "../../support/browser.js";
import { testExamples } from "../../support/examples.js";
import { numberedRecords } from "../../support/numbered.js";

const env = {};
let server;
after(() => server.close());

testExamples("docs/sources.md", {
  files: { saved: "tests/fixtures/datasets/save-range/dataset" },
  env,
  async setUp(folder) {
    mkdirSync(join(folder, "data"));
    for (const index of [0, 1]) writeFileSync(join(folder, `data/train-0000${index}-of-00002`), numberedRecords(5));
    server = await serveFolder(folder);
    env.DATA_URL = server.url;
  },
});
