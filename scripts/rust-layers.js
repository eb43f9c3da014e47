// Checks that the modules of src/ depend on each other in one direction only.
import { readFileSync, readdirSync } from "node:fs";
import { join, sep } from "node:path";
import { ScriptError, root } from "./shell.js";

/** From the lowest layer to the highest. A module may use only those before it. */
const LAYERS = [
  ...["tables", "reason", "error", "warning", "numbering", "simd", "short_slices", "window", "content"],
  ...["protobuf", "codec", "message", "tensor", "batch"],
  ...["source", "container", "decode", "dataset", "layout", "read", "write"],
  ...["hosted", "ops", "format", "run", "wasm", "lib"],
];

export function checkRustLayers() {
  const paths = readdirSync(join(root, "src"), { recursive: true, encoding: "utf8" });
  const problems = paths
    .filter((path) => path.endsWith(".rs"))
    .flatMap((path) => {
      const layer = LAYERS.indexOf(path.split(sep)[0].replace(/\.rs$/, ""));
      if (layer < 0) return [`src/${path} is not in a module that scripts/rust-layers.js lists`];
      const source = readFileSync(join(root, "src", path), "utf8");
      const used = [...source.matchAll(/crate::(\w+|\{[^;]*)/g)].flatMap(([, names]) => names.split(/\W+/));
      return used
        .filter((name) => LAYERS.indexOf(name) > layer)
        .map((name) => `src/${path} uses the higher layer ${name}`);
    });
  if (problems.length > 0) throw new ScriptError(problems.join("\n"));
}
