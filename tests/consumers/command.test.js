// The command's own tests, run on the `tfdata` that the tarball installs.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { before, test } from "node:test";
import { root } from "../../scripts/shell.js";
import { install, installed } from "./installation.js";

before(install);

test("the installed command passes the command's tests", () => {
  const folder = join(root, "tests/node/cli");
  const files = [...readdirSync(folder).map((name) => join(folder, name)), join(root, "tests/slow/terminal.test.js")];
  // With this variable, the inner runner would take itself for a test file and run nothing.
  const { NODE_TEST_CONTEXT, ...inherited } = process.env;
  const env = { ...inherited, TFDATA_COMMAND: installed(".bin/tfdata") };
  const { status, stdout } = spawnSync(process.execPath, ["--test", "--test-reporter=tap", ...files], {
    env,
    encoding: "utf8",
  });
  assert.equal(status, 0, stdout);
  assert.match(stdout, /^# pass [1-9]/m);
});
