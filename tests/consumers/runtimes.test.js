import assert from "node:assert/strict";
import { before, test } from "node:test";
import { SLIM_REPORT, assertReport, dataset, execute, install, runInWorkerd } from "./installation.js";

before(install);

test("Node: import", () => assertReport(execute(["node", "apps/node/import.js", dataset]).stdout));

test("Node: require()", () => assertReport(execute(["node", "apps/node/require.cjs", dataset]).stdout));

test("Deno", () => assertReport(execute(["deno", "run", "--allow-read", "apps/node/import.js", dataset]).stdout));

test("the command, through npx", () => {
  for (const name of ["tfdata", "tfdata-wasm"]) {
    assert.equal(execute(["npx", "--no", name, "count", dataset]).stdout, "3000\n");
  }
});

test("workerd, which may not compile WebAssembly from bytes", async (t) => {
  await t.test("the slim entry works, given the compiled module", () =>
    assertReport(runInWorkerd("slim"), SLIM_REPORT),
  );
  await t.test("the main entry points to it", () =>
    assert.match(runInWorkerd("embedded"), /^unsupported: .*tfdata-wasm\/slim/),
  );
});
