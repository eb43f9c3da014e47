import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { root } from "../../../scripts/shell.js";
import { typeErrorsIn } from "../../support/example-types.js";
import { PAGES, examplesOf, isCode } from "../../support/examples.js";

const read = (path) => readFileSync(join(root, path), "utf8");

test("every page with examples has a test that runs them", () => {
  const tests = readdirSync(join(root, "tests"), { recursive: true })
    .filter((path) => path.endsWith(".test.js"))
    .map((path) => read(join("tests", path)))
    .filter((source) => source.includes("testExamples("))
    .join();
  const untested = PAGES.filter((page) => examplesOf(page).some(isCode) && !tests.includes(`"${page}"`));
  assert.deepEqual(untested, []);
});

// The recipes import libraries that only the consumers suite installs, so that suite compiles them.
test("the examples compile under strict TypeScript", () => {
  const pages = PAGES.filter((page) => page !== "docs/recipes.md");
  assert.deepEqual(typeErrorsIn(pages, root), []);
});

test("every relative link points to a file that exists", () => {
  const broken = PAGES.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!\w+:)([^)#\s]+)[^)]*\)/g)]
      .map(([, target]) => join(dirname(page), target))
      .filter((path) => !existsSync(join(root, path)))
      .map((path) => `${page}: ${path}`),
  );
  assert.deepEqual(broken, []);
});
