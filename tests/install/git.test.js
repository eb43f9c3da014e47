import assert from "node:assert/strict";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { root } from "../../scripts/shell.js";
import { FIXTURE, assertReport, execute } from "../consumers/installation.js";

test("an install from git builds the last commit, and gives the library and the command", (t) => {
  const project = mkdtempSync(join(tmpdir(), "tfdata-from-git-"));
  t.after(() => rmSync(project, { recursive: true, force: true }));
  cpSync(join(root, "tests/consumers/apps"), project, { recursive: true });
  writeFileSync(join(project, "package.json"), JSON.stringify({ type: "module" }));

  const commit = execute(["git", "rev-parse", "HEAD"], root).stdout.trim();
  execute(["npm", "install", "--no-audit", `git+${pathToFileURL(root)}#${commit}`], project);

  assertReport(execute(["node", "node/import.js", FIXTURE], project).stdout);
  assert.equal(execute([join(project, "node_modules/.bin/tfdata"), "count", FIXTURE], project).stdout, "3000\n");
});
