import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { root } from "../../../scripts/shell.js";
import { isCode, examplesOf } from "../../support/examples.js";

const read = (path) => readFileSync(join(root, path), "utf8");
const pages = [
  "README.md",
  ...readdirSync(join(root, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];

test("every page with examples has a test that runs them", () => {
  const tests = readdirSync(join(root, "tests"), { recursive: true })
    .filter((path) => path.endsWith(".test.js"))
    .map((path) => read(join("tests", path)))
    .filter((source) => source.includes("testExamples("))
    .join();
  const untested = pages.filter((page) => examplesOf(page).some(isCode) && !tests.includes(`"${page}"`));
  assert.deepEqual(untested, []);
});

test("every link within the project leads to a file", () => {
  const broken = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!\w+:)([^)#\s]+)[^)]*\)/g)]
      .map(([, target]) => join(dirname(page), target))
      .filter((path) => !existsSync(join(root, path)))
      .map((path) => `${page}: ${path}`),
  );
  assert.deepEqual(broken, []);
});
