// npm run lint [-- CHECK…]
import { existsSync } from "node:fs";
import { buildPackage } from "./build/package.js";
import { buildTypes } from "./build/types.js";
import { generated } from "./build/wasm.js";
import { main, run } from "./shell.js";
import { runSteps } from "./steps.js";
import { ensurePackages, runPackage } from "./tools/packages.js";
import { WASM_TARGET, ensureRustLinters } from "./tools/rust.js";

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
  async tsc() {
    if (!existsSync(generated)) await buildPackage({ quick: true });
    // This checks the library, and writes the types that the others import.
    buildTypes();
    for (const project of ["js/cli", "www", "scripts"]) runPackage("tsc", "--project", project);
  },
};

await main(() => runSteps(checks, { before: ensurePackages }));
