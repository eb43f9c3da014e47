import assert from "node:assert/strict";
import { join } from "node:path";
import { before, test } from "node:test";
import { SLIM_REPORT, apps, assertReport, dataset, execute, install } from "./installation.js";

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
  const app = join(apps, "workerd");
  const flags = ["--bundle", "--format=esm", "--external:tfdata-wasm/tfdata.wasm", "--outdir=dist"];
  execute(["esbuild", "slim.js", "embedded.js", ...flags], app);
  const outputOf = (service) => execute(["workerd", "test", "config.capnp", service], app).stdout;

  await t.test("the slim entry works, given the compiled module", () => assertReport(outputOf("slim"), SLIM_REPORT));
  await t.test("the main entry points to it", () =>
    assert.match(outputOf("embedded"), /^unsupported: .*tfdata-wasm\/slim/),
  );
});
