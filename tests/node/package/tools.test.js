import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { root } from "../../../scripts/shell.js";

const ADVICE = {
  "rust.js ensureRust": /rustup target add wasm32-unknown-unknown/,
  "browsers.js ensureChromedriver": /apt install chromium-driver.*CHROMEDRIVER/,
  "tensorflow.js ensureTensorFlow": /pip install.*TF_PYTHON/,
};

for (const [tool, advice] of Object.entries(ADVICE)) {
  test(`${tool} says how to get the tool, where nothing can install it`, (t) => {
    const empty = mkdtempSync(join(tmpdir(), "tfdata-tools-"));
    t.after(() => rmSync(empty, { recursive: true }));
    const [file, name] = tool.split(" ");
    const script = `import { main } from "./scripts/shell.js"; import { ${name} } from "./scripts/tools/${file}"; main(${name});`;
    const options = { cwd: root, env: { PATH: empty, TFDATA_WASM_CACHE: empty }, encoding: "utf8" };
    const { status, stderr } = spawnSync(process.execPath, ["--input-type=module", "--eval", script], options);
    assert.equal(status, 1);
    assert.match(stderr.trim().split("\n").at(-1), advice);
    assert.doesNotMatch(stderr, /^\s+at /m);
  });
}
