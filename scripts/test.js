// npm test [-- SUITE…]
import { readdirSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { buildPackage } from "./build/package.js";
import { ScriptError, main, root, run } from "./shell.js";
import { runSteps } from "./steps.js";
import { ensureChromedriver, ensureChromium, ensureFirefox } from "./tools/browsers.js";
import { ensureConformanceRunner, ensureDataTools, ensureSeaweedFs } from "./tools/other-tools.js";
import { ensureWasmPack } from "./tools/rust.js";
import { ensureTensorFlow } from "./tools/tensorflow.js";
import { writeWebDriverSettings } from "./tools/webdriver.js";

/**
 * Runs every *.test.js below a folder of tests/.
 * @param {string} name
 * @param {{ env?: Record<string, string>, concurrency?: number }} [options]
 */
function nodeTests(name, { env, concurrency = availableParallelism() } = {}) {
  const files = readdirSync(join(root, "tests", name), { recursive: true, encoding: "utf8" })
    .filter((path) => path.endsWith(".test.js") && !path.includes("node_modules"))
    .map((path) => join("tests", name, path));
  if (files.length === 0) throw new ScriptError(`tests/${name} has no tests`);
  run([process.execPath, "--test", "--test-reporter=spec", `--test-concurrency=${concurrency}`, ...files.sort()], {
    env,
  });
}

const suites = {
  rust: () => run(["cargo", "test", "--workspace", "--no-fail-fast"]),
  node: () => nodeTests("node"),
  browser: () => nodeTests("browser", { env: { CHROMIUM: ensureChromium() } }),
  "wasm-pack"() {
    ensureWasmPack();
    const env = { WASM_BINDGEN_TEST_WEBDRIVER_JSON: writeWebDriverSettings(), WASM_BINDGEN_TEST_TIMEOUT: "120" };
    const browser = ["--headless", "--chrome", "--chromedriver", ensureChromedriver()];
    run(["wasm-pack", "test", "--mode", "no-install", ...browser], { env });
  },
  oracle: () => nodeTests("oracle", { env: { TF_PYTHON: ensureTensorFlow() } }),
  tools() {
    const env = {
      TOOLS_PYTHON: ensureDataTools(),
      WEED: ensureSeaweedFs(),
      CONFORMANCE_RUNNER: JSON.stringify(ensureConformanceRunner()),
    };
    nodeTests("tools", { env });
  },
  slow: () =>
    nodeTests("slow", { env: { CHROMIUM: ensureChromium(), FIREFOX: ensureFirefox(), TF_PYTHON: ensureTensorFlow() } }),
  // One at a time: they share an installation, and each bundler takes all the cores.
  consumers: () =>
    nodeTests("consumers", { env: { CHROMIUM: ensureChromium(), TOOLS_PYTHON: ensureDataTools() }, concurrency: 1 }),
  install: () => nodeTests("install"),
};

await main(() => runSteps(suites, { usual: ["rust", "node", "browser", "wasm-pack"], before: buildPackage }));
