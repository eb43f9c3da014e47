import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { root } from "../../../scripts/shell.js";

/** Calls a function of scripts/tools with an empty cache, and with only the shell scripts in `programs` on PATH. */
function callTool(t, file, name, programs = {}) {
  const folder = mkdtempSync(join(tmpdir(), "tfdata-tools-"));
  t.after(() => rmSync(folder, { recursive: true }));
  for (const [program, code] of Object.entries(programs)) {
    writeFileSync(join(folder, program), `#!/bin/sh\n${code}`, { mode: 0o755 });
  }
  const script = `import { main } from "./scripts/shell.js"; import { ${name} } from "./scripts/tools/${file}"; main(${name});`;
  const options = { cwd: root, env: { PATH: folder, TFDATA_WASM_CACHE: folder }, encoding: "utf8" };
  return spawnSync(process.execPath, ["--input-type=module", "--eval", script], options);
}

for (const [file, name, advice] of [
  ["rust.js", "ensureRust", /rustup target add wasm32-unknown-unknown/],
  ["browsers.js", "ensureChromedriver", /apt install chromium-driver.*CHROMEDRIVER/],
  ["tensorflow.js", "ensureTensorFlow", /pip install.*TF_PYTHON/],
]) {
  test(`${name} says how to get the tool when it cannot install it`, (t) => {
    const { status, stderr } = callTool(t, file, name);
    assert.equal(status, 1);
    assert.match(stderr.trim().split("\n").at(-1), advice);
    assert.doesNotMatch(stderr, /^\s+at /m);
  });
}

test("a Rust that is too old is reported before the build starts", (t) => {
  const withRust = (version) =>
    callTool(t, "rust.js", "ensureRust", {
      rustc: `if [ "$1" = --version ]; then echo "rustc ${version} (0 2026-01-01)"; else echo /; fi`,
    });
  const { status, stderr } = withRust("1.94.1");
  assert.equal(status, 1);
  assert.match(stderr, /needs Rust 1\.95 or later, but found 1\.94\.1/);
  assert.deepEqual(
    ["1.95.0", "1.100.0-nightly"].map((version) => withRust(version).status),
    [0, 0],
  );
});
