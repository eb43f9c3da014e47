import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join, sep } from "node:path";
import { before, test } from "node:test";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { root } from "../../scripts/shell.js";
import { apps, execute, install, installation, installed } from "./installation.js";

let packed;
before(() => (packed = install()));

const read = (path) => readFileSync(join(installed("tfdata-wasm"), path), "utf8");

async function bundleOf(entry, { platform = "browser", names = "*" } = {}) {
  const stdin = { contents: `export ${names} from "${entry}";`, resolveDir: installation };
  const options = { stdin, platform, format: "esm", bundle: true, minify: true, write: false, metafile: true };
  const { outputFiles, metafile } = await build(options);
  return { gzipped: gzipSync(outputFiles[0].contents).length, inputs: Object.keys(metafile.inputs) };
}

test("publint", () => execute(["publint", "run", "--strict", packed.tarball]));

test("attw", () => execute(["attw", packed.tarball, "--profile", "esm-only", "--exclude-entrypoints", "tfdata.wasm"]));

const TYPE_SETTINGS = {
  "Node, without the DOM": ["--module", "nodenext", "--lib", "es2022", "--types", "node"],
  "Node, with the DOM": ["--module", "nodenext", "--lib", "es2022,dom", "--types", "node"],
  "a bundler, without Node": ["--module", "preserve", "--lib", "es2022,dom"],
  "a worker": ["--module", "preserve", "--lib", "es2022,webworker"],
};
for (const [name, flags] of Object.entries(TYPE_SETTINGS)) {
  test(`types: ${name}`, () => execute(["tsc", "--strict", "--noEmit", ...flags, "usage.ts"], join(apps, "types")));
}

const SIZE_BUDGETS = [
  ["tfdata-wasm/messages", "*", 100_000],
  // The aim is 600 kB, which the engine misses. This limit keeps it from growing unnoticed.
  ["tfdata-wasm", "{ open }", 1_950_000],
  ["tfdata-wasm/parquet", "*", 1_400_000],
];
for (const [entry, names, budget] of SIZE_BUDGETS) {
  test(`${names} from ${entry} is at most ${budget / 1000} kB, minified and gzipped`, async (t) => {
    const { gzipped } = await bundleOf(entry, { names });
    t.diagnostic(`gzipped bytes: ${gzipped}`);
    assert.ok(gzipped <= budget, `${gzipped} bytes`);
  });
}

test("the slim entry does not hold the WebAssembly", async () => {
  const [main, slim] = await Promise.all([bundleOf("tfdata-wasm"), bundleOf("tfdata-wasm/slim")]);
  assert.ok(slim.gzipped < main.gzipped / 2, `${slim.gzipped} of ${main.gzipped} bytes`);
});

test("an entry of the library loads only itself and the errors", async () => {
  const files = {
    "": ["index", "node"],
    "/slim": ["slim", "slim-node"],
    "/messages": ["messages", "messages-node"],
    "/schema": ["schema", "schema-node"],
    "/text": ["text", "text"],
    "/parquet": ["parquet", "parquet"],
  };
  for (const [path, [browser, node]] of Object.entries(files)) {
    for (const [platform, file] of Object.entries({ browser, node })) {
      const { inputs } = await bundleOf(`tfdata-wasm${path}`, { platform });
      assert.deepEqual(
        inputs.map((input) => basename(input, ".js")),
        ["errors", file, "<stdin>"],
      );
    }
  }
});

test("the tarball holds only what users need, and depends on nothing", () => {
  const wanted =
    /^(package\.json|README\.md|CHANGELOG\.md|LICENSE|dist\/([\w-]+\.js|tfdata\.wasm|NOTICES\.txt|types\/.+\.d\.ts|viewer\/.+))$/;
  assert.deepEqual(
    packed.paths.filter((path) => !wanted.test(path) || path.endsWith(".map")),
    [],
  );
  for (const path of ["README.md", "LICENSE", "dist/viewer/index.html"]) assert.ok(packed.paths.includes(path), path);
  assert.equal(JSON.parse(read("package.json")).dependencies, undefined);
});

test("no file names a folder of the machine that built it", () => {
  const folders = [root, homedir()].map((folder) => folder + sep);
  assert.deepEqual(
    packed.paths.filter((path) => folders.some((folder) => read(path).includes(folder))),
    [],
  );
});

test("the notices cover the modules, the library, the command and the viewer", () => {
  const notices = read("dist/NOTICES.txt");
  for (const name of [
    "prost",
    "miniz_oxide",
    "snap",
    "prost-reflect",
    "zrip-decode",
    "parquet",
    "protox",
    "commander",
    "preact",
  ]) {
    assert.match(notices, new RegExp(`^${name} \\d`, "m"));
  }
  assert.match(notices, /^The Rust standard library/m);
  assert.match(notices, /Copyright 2011, The Snappy-Rust Authors/);
});
