import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import * as tfdata from "tfdata-wasm";

test("the manual names every member of a type", () => {
  const page = readFileSync(new URL("../../../docs/messages.md", import.meta.url), "utf8");
  const missing = Object.keys(tfdata.Example).filter((member) => !page.includes(`\`${member}`));
  assert.deepEqual(missing, []);
});
