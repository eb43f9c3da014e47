import { cpSync, rmSync } from "node:fs";
import { join, relative } from "node:path";
import { root, run } from "../shell.js";
import { entries, entriesByModule } from "./contents.js";

const tsc = [process.execPath, "node_modules/typescript/bin/tsc"];

/** Checks the library, and puts into dist/types those declarations that its entries lead to. */
export function buildTypes() {
  const emitted = join(root, "target/types");
  rmSync(emitted, { recursive: true, force: true });
  run([...tsc, "--outDir", emitted]);

  const sources = [entries, ...Object.values(entriesByModule)].flatMap((group) => Object.values(group));
  const roots = sources.map((path) => join(emitted, relative("js", path).replace(/\.ts$/, ".d.ts")));
  const reached = run([...tsc, "--ignoreConfig", "--listFilesOnly", "--noLib", "--module", "nodenext", ...roots], {
    capture: true,
  });
  for (const path of reached
    .trim()
    .split(/\r?\n/)
    .map((file) => relative(emitted, file))) {
    if (!path.startsWith("..")) cpSync(join(emitted, path), join(root, "dist/types", path));
  }
}
