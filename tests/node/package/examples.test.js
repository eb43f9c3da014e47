import { after } from "node:test";
import { serveFolder } from "../../support/browser.js";
import { testExamples } from "../../support/examples.js";

for (const page of [
  "README.md",
  "docs/looking.md",
  "docs/viewer.md",
  "docs/importing.md",
  "docs/editing.md",
  "docs/exporting.md",
  "docs/repairing.md",
  "docs/javascript.md",
  "docs/messages.md",
  "docs/flags.md",
  "docs/errors.md",
])
  testExamples(page);

const env = {};
let server;
after(() => server?.close());

testExamples("docs/sources.md", {
  env,
  async setUp(folder) {
    server = await serveFolder(folder);
    env.DATA_URL = server.url;
  },
});
