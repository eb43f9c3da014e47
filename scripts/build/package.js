import { copyFileSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { root, run } from "../shell.js";
import { ensurePackages } from "../tools/packages.js";
import { ensureWasmBindgen } from "../tools/rust.js";
import { wasmModules } from "./contents.js";
import { buildWasm, wasmPath } from "./wasm.js";

/** Installs what is missing, and builds dist/. A quick build is not optimised and has no types. */
export async function buildPackage({ quick = false } = {}) {
  ensurePackages();
  ensureWasmBindgen();
  for (const module of wasmModules) buildWasm(module, quick);

  rmSync(join(root, "dist"), { recursive: true, force: true });
  // Not imported at the top, where esbuild may not be installed yet.
  const { bundleCommand, bundleLibrary } = await import("./bundle.js");
  await Promise.all([bundleLibrary(), bundleCommand()]);
  copyFileSync(wasmPath("core"), join(root, "dist/tfdata.wasm"));
  if (!quick) run([process.execPath, "node_modules/typescript/bin/tsc"]);
  if (existsSync(join(root, "www/build.js"))) run([process.execPath, "www/build.js"]);
}
