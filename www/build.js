// Builds the viewer into dist/viewer, from the library as it stands in dist/.
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { writeSamples } from "./samples/write.js";

const root = join(import.meta.dirname, "..");

/** Gives the files that went into the bundles, relative to the checkout. */
export async function buildViewer() {
  const outdir = join(root, "dist/viewer");
  rmSync(outdir, { recursive: true, force: true });
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: { main: "www/main.tsx", worker: "www/worker/main.ts", style: "www/styles/index.css" },
    outdir,
    bundle: true,
    splitting: true,
    minify: true,
    metafile: true,
    format: "esm",
    target: ["chrome123", "firefox128", "safari17.5"],
  });
  for (const name of ["index.html", "icon.svg"]) cpSync(join(root, "www", name), join(outdir, name));
  await writeSamples(join(outdir, "samples"));
  return Object.keys(metafile.inputs);
}
