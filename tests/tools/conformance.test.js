// Google's conformance suite, through `loadSchema`. The runner also fails if a test that is listed as failing passes.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { scratchFolder } from "../support/command.js";

const here = (name) => join(import.meta.dirname, name);

test("only the listed conformance tests fail, and the manual gives the result", () => {
  const [program, ...args] = JSON.parse(process.env.CONFORMANCE_RUNNER);
  args.push("--enforce_recommended", "--output_dir", scratchFolder());
  args.push("--failure_list", here("conformance-failures.txt"));
  args.push("--text_format_failure_list", here("conformance-failures-text.txt"));
  const { status, stderr } = spawnSync(program, [...args, here("conformance-program.js")], {
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  assert.equal(status, 0, stderr.slice(-20_000));

  const results = [...stderr.matchAll(/SUITE PASSED: (\d+) successes, 0 skipped, (\d+) expected failures/g)];
  assert.equal(results.length, 2, stderr.slice(-2000));
  const manual = readFileSync(here("../../docs/messages.md"), "utf8");
  for (const [, passed, failed] of results) {
    const figures = [Number(passed), Number(passed) + Number(failed)].map((count) => count.toLocaleString("en"));
    assert.ok(manual.includes(figures.join(" of ")), `docs/messages.md must say ${figures.join(" of ")}`);
  }
});
