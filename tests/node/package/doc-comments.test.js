// Runs each `@example` of the API reference, among the files that the manual's examples have.
//
// An example may use every export of the package, a `dataset` of pictures with class names, and TFDS `episodes`.
import assert from "node:assert/strict";
import { cpSync, readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { afterEach, before, test } from "node:test";
import { transformSync } from "esbuild";
import * as main from "tfdata-wasm";
import * as arrayRecord from "tfdata-wasm/array-record";
import * as parquet from "tfdata-wasm/parquet";
import * as pictures from "tfdata-wasm/pictures";
import * as schema from "tfdata-wasm/schema";
import * as text from "tfdata-wasm/text";
import { root } from "../../../scripts/shell.js";
import { writeManualInputs } from "../../support/manual-inputs.js";
import { scratchFolder } from "../../support/writing.js";

const EXAMPLE = /\* @example\n(.*?)\s*\*\//gs;
const AsyncFunction = (async () => {}).constructor;
const scratch = scratchFolder();

const examples = readdirSync(join(root, "js"), { recursive: true })
  .filter((path) => path.endsWith(".ts") && !path.startsWith("generated"))
  .flatMap((path) =>
    [...readFileSync(join(root, "js", path), "utf8").matchAll(EXAMPLE)].map(([, code]) => ({
      path,
      code: code.replace(/^ *\* ?/gm, ""),
    })),
  );
assert.notEqual(examples.length, 0);

before(() => writeManualInputs(scratch("inputs")));
afterEach(() => process.chdir(root));

for (const [index, { path, code }] of examples.entries()) {
  test(`js/${path}: ${code.split("\n")[0]}`, async () => {
    cpSync(scratch("inputs"), scratch(String(index)), { recursive: true });
    process.chdir(scratch(String(index)));
    const scope = {
      ...{ ...main, ...arrayRecord, ...parquet, ...pictures, ...schema, ...text },
      dataset: await main.open("tfds/pets", { split: "train" }),
      episodes: await main.open("tfds/episodes"),
      console: { log() {} },
    };
    // The block lets an example declare a `dataset` of its own.
    const body = `{ ${transformSync(code, { loader: "ts" }).code} }`;
    await assert.doesNotReject(new AsyncFunction(...Object.keys(scope), body)(...Object.values(scope)));
  });
}
