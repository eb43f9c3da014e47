// npm run lint [-- CHECK…]
import { existsSync } from "node:fs";
import { buildPackage } from "./build/package.js";
import { generated } from "./build/wasm.js";
import { main, run } from "./shell.js";
import { runSteps } from "./steps.js";
import { ensurePackages, runPackage } from "./tools/packages.js";
import { WASM_TARGET, ensureRustLinters } from "./tools/rust.js";

// The library is first, since it writes the types that the others import.
const TYPESCRIPT_PROJECTS = [".", "js/cli", "www", "scripts"];

const checks = {
  rustfmt() {
    ensureRustLinters();
    run(["cargo", "fmt", "--all", "--check"]);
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
    for (const project of TYPESCRIPT_PROJECTS) runPackage("tsc", "--project", project);
  },
};

await main(() => runSteps(checks, { before: ensurePackages }));
