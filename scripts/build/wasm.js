// From Rust to the files in js/generated.
import { createHash } from "node:crypto";
import { copyFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { brotliCompressSync, constants, gzipSync } from "node:zlib";
import { root, run, runInBackground, say } from "../shell.js";
import { WASM_TARGET } from "../tools/rust.js";

export const generated = join(root, "js/generated");
const targetFolder = join(root, "target");

/** @param {string} name */
export const wasmPath = (name) => join(generated, `${name}_bg.wasm`);

/** Keeps this machine's folders out of the file names that a panic would show. */
function anonymousPaths() {
  const folders = [homedir(), root, join(process.env.CARGO_HOME ?? join(homedir(), ".cargo"), "registry/src")];
  const flags = folders.map((folder) => `--remap-path-prefix=${folder}=`);
  return ["--config", `target.${WASM_TARGET}.rustflags=${JSON.stringify(flags)}`];
}

/**
 * Gives the compiled file, and the folders of the crates in it.
 * @param {import("./contents.js").WasmModule} module
 * @param {boolean} quick
 */
function compile({ crate, mainCrateLevel }, quick) {
  const profile = quick ? "quick" : "release";
  const what = ["--lib", "--package", crate, "--crate-type", "cdylib", "--profile", profile];
  if (!quick) what.push(...anonymousPaths());
  if (!quick && mainCrateLevel)
    what.push("--config", `profile.release.package.tfdata-wasm.opt-level="${mainCrateLevel}"`);
  const where = ["--target", WASM_TARGET, "--target-dir", targetFolder];
  const log = run(["cargo", "rustc", ...what, ...where, "--message-format", "json-render-diagnostics"], {
    capture: true,
  });

  const output = join(targetFolder, WASM_TARGET, profile);
  const artifacts = log
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  return {
    compiled: join(output, `${crate.replaceAll("-", "_")}.wasm`),
    crates: artifacts
      .filter(({ filenames }) => filenames?.[0].startsWith(output))
      .map(({ manifest_path }) => dirname(manifest_path)),
  };
}

/**
 * @param {string} name
 * @param {string} compiled
 */
function bind(name, compiled) {
  const flags = ["--target", "web", "--omit-default-module-path", "--experimental-reset-state-function"];
  run(["wasm-bindgen", ...flags, "--out-dir", generated, "--out-name", name, compiled]);
}

/** @param {import("./contents.js").WasmModule} module */
function optimise({ name, optimise = "-O3" }) {
  say(`Optimising the ${name} module`);
  const wasmOpt = join(root, "node_modules/binaryen/bin/wasm-opt");
  // Code compresses better in small functions, with similar ones side by side; LLVM has inlined what pays.
  const passes = [optimise, "--skip-pass=inlining-optimizing", "--reorder-functions-by-name"];
  // Memory starts as zeros, and its first kilobyte is the far end of the stack, just before an overflow would trap.
  passes.push("--zero-filled-memory", "--low-memory-unused");
  return runInBackground([
    process.execPath,
    wasmOpt,
    ...passes,
    "--strip-debug",
    "--strip-producers",
    wasmPath(name),
    "-o",
    wasmPath(name),
  ]);
}

/**
 * Writes the module as source code, compressed first: base64 of the bare bytes gzips 40% larger than they do, and
 * base64 of compressed bytes hardly at all. Node decompresses Brotli natively; other runtimes get gzip.
 * @param {string} name
 * @param {boolean} quick
 */
function embed(name, quick) {
  const module = readFileSync(wasmPath(name));
  const brotli = brotliCompressSync(module, { params: { [constants.BROTLI_PARAM_QUALITY]: quick ? 1 : 11 } });
  const gzip = gzipSync(module, { level: quick ? 1 : 9 });
  writeFileSync(
    join(generated, `${name}-bytes.ts`),
    `import { decompressModule } from "../wasm/decompress-module.js";

const packed = "${gzip.toString("base64")}";

export const embeddedModule = () => decompressModule(packed);
`,
  );
  // V8 can free a string in a function that has run. A constant would keep a small program's heap above the 8 MB at
  // which large batches start full collections, and reading images would take 1.8 times as long.
  writeFileSync(
    join(generated, `${name}-node.ts`),
    `export const brotliModule = (): string => "${brotli.toString("base64")}";\n`,
  );
}

/**
 * @param {import("./contents.js").WasmModule} module
 * @param {string} compiled
 * @param {boolean} quick
 */
async function writeGenerated(module, compiled, quick) {
  const stampFile = join(generated, `${module.name}.stamp`);
  const stamp = createHash("sha256")
    .update(readFileSync(compiled))
    .update(readFileSync(import.meta.filename))
    .update(JSON.stringify(module))
    .digest("hex");
  if (existsSync(stampFile) && readFileSync(stampFile, "utf8") === stamp) return;

  rmSync(stampFile, { force: true });
  bind(module.name, compiled);
  for (const extension of module.secondGlue ? [".js", ".d.ts"] : []) {
    copyFileSync(join(generated, module.name + extension), join(generated, module.secondGlue + extension));
  }
  if (!quick) await optimise(module);
  embed(module.name, quick);
  writeFileSync(stampFile, stamp);
}

/**
 * Gives the folders of the crates that went into the module. It compiles, or throws, before it returns the promise.
 * @param {import("./contents.js").WasmModule} module
 * @param {boolean} quick
 */
export function buildWasm(module, quick) {
  mkdirSync(generated, { recursive: true });
  const { compiled, crates } = compile(module, quick);
  return writeGenerated(module, compiled, quick).then(() => crates);
}
