// From Rust to the files in js/generated.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { constants, deflateRawSync } from "node:zlib";
import { root, run, say } from "../shell.js";
import { WASM_TARGET } from "../tools/rust.js";

export const generated = join(root, "js/generated");
const targetFolder = join(root, "target");

/** @param {string} name */
export const wasmPath = (name) => join(generated, `${name}_bg.wasm`);

/**
 * @param {import("./contents.js").WasmModule} module
 * @param {string} profile
 */
function compile({ crate, cargoArgs = [] }, profile) {
  const where = ["--target", WASM_TARGET, "--target-dir", targetFolder];
  run(["cargo", "build", "--lib", "--package", crate, "--profile", profile, ...where, ...cargoArgs]);
  return join(targetFolder, WASM_TARGET, profile, `${crate.replaceAll("-", "_")}.wasm`);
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
  run([
    process.execPath,
    wasmOpt,
    optimise,
    "--strip-debug",
    "--strip-producers",
    wasmPath(name),
    "-o",
    wasmPath(name),
  ]);
}

/**
 * Writes the module as source code. It is deflated first: base64 of the bare bytes gzips 40% larger than they do,
 * and base64 of deflated bytes hardly at all.
 * @param {string} name
 */
function embed(name) {
  const packed = deflateRawSync(readFileSync(wasmPath(name)), { level: constants.Z_BEST_COMPRESSION });
  writeFileSync(
    join(generated, `${name}-packed.ts`),
    `export const packedModule: string = "${packed.toString("base64")}";\n`,
  );
  writeFileSync(
    join(generated, `${name}-bytes.ts`),
    `import { unpackModule } from "../wasm/unpack.js";
import { packedModule } from "./${name}-packed.js";

export const embeddedModule = () => unpackModule(packedModule);
`,
  );
}

/**
 * @param {import("./contents.js").WasmModule} module
 * @param {boolean} quick
 */
export function buildWasm(module, quick) {
  mkdirSync(generated, { recursive: true });
  const compiled = compile(module, quick ? "quick" : "release");

  const stampFile = join(generated, `${module.name}.stamp`);
  const stamp = createHash("sha256")
    .update(readFileSync(compiled))
    .update(readFileSync(import.meta.filename))
    .update(JSON.stringify(module))
    .digest("hex");
  if (existsSync(stampFile) && readFileSync(stampFile, "utf8") === stamp) return;

  rmSync(stampFile, { force: true });
  bind(module.name, compiled);
  if (!quick) optimise(module);
  embed(module.name);
  writeFileSync(stampFile, stamp);
}
