import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { buildSync } from "esbuild";
import { root } from "../../../scripts/shell.js";

test("the inlined module decompresses to the module's own bytes", async () => {
  const entryPoints = [join(root, "js/generated/core-bytes.ts")];
  const [{ contents }] = buildSync({ entryPoints, bundle: true, format: "esm", write: false }).outputFiles;
  const { embeddedModule } = await import(`data:text/javascript;base64,${Buffer.from(contents).toString("base64")}`);
  assert.ok(readFileSync(join(root, "dist/tfdata.wasm")).equals(embeddedModule()));
});
