import { copyFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { root } from "../shell.js";
import { ensurePackages } from "../tools/packages.js";
import { ensureWasmBindgen } from "../tools/rust.js";
import { wasmModules } from "./contents.js";
import { writeNotices } from "./notices.js";
import { buildTypes } from "./types.js";
import { buildWasm, wasmPath } from "./wasm.js";

/** Installs what is missing, and builds dist/. A quick build is not optimised, and has no types or notices. */
export async function buildPackage({ quick = false } = {}) {
  ensurePackages();
  ensureWasmBindgen();
  // Linking a module takes one core, so the one before it is optimised meanwhile.
  const crates = (await Promise.all(wasmModules.map((module) => buildWasm(module, quick)))).flat();

  rmSync(join(root, "dist"), { recursive: true, force: true });
  // Not imported at the top, where esbuild may not be installed yet.
  const { bundleCommand, bundleLibrary } = await import("./bundle.js");
  const bundled = await Promise.all([bundleLibrary(), bundleCommand()]);
  copyFileSync(wasmPath("core"), join(root, "dist/tfdata.wasm"));
  const { buildViewer } = await import("../../www/build.js");
  bundled.push(await buildViewer());
  if (quick) return;

  buildTypes();
  writeNotices(crates, bundled.flat());
  // The viewer's folder gets copied to static hosts by itself.
  copyFileSync(join(root, "dist/NOTICES.txt"), join(root, "dist/viewer/NOTICES.txt"));
}
