// From js/ to the JavaScript in dist/.
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { ScriptError, root } from "../shell.js";
import { command, entries } from "./contents.js";

/**
 * Gives the paths of the files that went in.
 * @param {import("esbuild").BuildOptions} options
 */
async function bundle(options) {
  const shared = { absWorkingDir: root, outdir: "dist", bundle: true, splitting: true, target: "es2022" };
  // esbuild has printed its own errors by then.
  const { metafile } = await build({ ...shared, format: "esm", ...options, metafile: true }).catch(() => {
    throw new ScriptError("failed: esbuild");
  });
  return Object.keys(metafile.inputs);
}

/** What the entries share goes into chunks, so that there is one `TfDataError` among them. */
export function bundleLibrary() {
  return bundle({ entryPoints: entries, external: ["node:*"] });
}

/** The command imports the library by its name, as any user does. */
export async function bundleCommand() {
  const inputs = await bundle({
    entryPoints: { cli: command },
    chunkNames: "cli-[hash]",
    platform: "node",
    external: ["tfdata-wasm"],
    // For the CommonJS libraries that it takes in.
    banner: { js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);' },
  });
  chmodSync(join(root, "dist/cli.js"), 0o755);
  return inputs;
}
