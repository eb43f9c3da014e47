import { readFileSync } from "node:fs";
import { transformSync } from "esbuild";

/** Imports a TypeScript file of the viewer that has no imports of its own. */
export function importViewerModule(path) {
  const source = readFileSync(new URL(`../../../www/${path}`, import.meta.url), "utf8");
  return import(`data:text/javascript,${encodeURIComponent(transformSync(source, { loader: "ts" }).code)}`);
}
