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

// That page imports libraries that only the consumers suite installs, so that suite compiles them.
test("the examples compile under strict TypeScript", () => {
  const pages = PAGES.filter((page) => page !== "docs/exporting.md");
  assert.deepEqual(typeErrorsIn(pages, root), []);
});

const anchorsOf = (page) =>
  [...read(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test("every relative link points to a file and a heading that exist", () => {
  const broken = PAGES.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!\w+:)([^)#\s]*)(?:#([^)]*))?\)/g)]
      .filter(([, target, anchor]) => {
        const path = target ? join(dirname(page), target) : page;
        return !existsSync(join(root, path)) || (anchor && !anchorsOf(path).includes(anchor));
      })
      .map(([link]) => `${page}: ${link}`),
  );
  assert.deepEqual(broken, []);
});
