// npm run lint [-- CHECK…]
import { existsSync } from "node:fs";
import { join } from "node:path";
import { buildPackage } from "./build/package.js";
import { buildTypes } from "./build/types.js";
import { generated } from "./build/wasm.js";
import { checkRustLayers } from "./rust-layers.js";
import { main, run } from "./shell.js";
import { runSteps } from "./steps.js";
import { ensurePackages, runPackage } from "./tools/packages.js";
import { ensureRuff } from "./tools/ruff.js";
import { WASM_TARGET, ensureRustLinters } from "./tools/rust.js";

async function ensureGenerated() {
  if (!existsSync(join(generated, "core.js"))) await buildPackage({ quick: true });
}

const checks = {
  rustfmt() {
    ensureRustLinters();
    for (const manifest of ["Cargo.toml", "fuzz/Cargo.toml"]) {
      run(["cargo", "fmt", "--all", "--check", "--manifest-path", manifest]);
    }
  },
  clippy() {
    ensureRustLinters();
    for (const target of [[], ["--target", WASM_TARGET]]) {
      run(["cargo", "clippy", "--workspace", "--all-targets", "--all-features", ...target, "--", "--deny", "warnings"]);
    }
  },
  prettier: () => runPackage("prettier", "--check", "."),
  eslint: () => runPackage("eslint", "--max-warnings", "0", "."),
  ruff() {
    run([...ensureRuff(), "check"]);
    run([...ensureRuff(), "format", "--check"]);
  },
  async imports() {
    await ensureGenerated();
    checkRustLayers();
    runPackage("depcruise", "js", "www");
  },
  async typedoc() {
    await ensureGenerated();
    runPackage("typedoc");
  },
  async tsc() {
    await ensureGenerated();
    // This checks the library, and writes the types that the others import.
    buildTypes();
    for (const project of ["js/cli", "www", "scripts"]) runPackage("tsc", "--project", project);
  },
};

await main(() => runSteps(checks, { before: ensurePackages }));
