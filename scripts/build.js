// Builds dist/. With --quick, skips the optimiser and the types.
import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const quick = process.argv.includes("--quick");
const profile = quick ? "quick" : "release";
/** @param {string} line */
const run = (line) => execFileSync(line.split(" ")[0], line.split(" ").slice(1), { stdio: "inherit" });

run(`cargo build --lib --profile ${profile} --target wasm32-unknown-unknown`);
run(
  "wasm-bindgen --target web --omit-default-module-path --experimental-reset-state-function " +
    `--out-dir js/generated --out-name core target/wasm32-unknown-unknown/${profile}/tfdata_wasm.wasm`,
);
const base64 = readFileSync("js/generated/core_bg.wasm").toString("base64");
writeFileSync(
  "js/generated/core-bytes.ts",
  `export const embeddedModule = (): Uint8Array<ArrayBuffer> => Uint8Array.from(atob("${base64}"), (c) => c.charCodeAt(0));\n`,
);
rmSync("dist", { recursive: true, force: true });
await build({
  entryPoints: ["js/index.ts", "js/node.ts"],
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  external: ["node:*"],
});
// The command loads the library by its public name. Its bundled CommonJS libraries need `require`.
await build({
  entryPoints: { cli: "js/cli/main.ts" },
  outdir: "dist",
  bundle: true,
  format: "esm",
  platform: "node",
  external: ["tfdata-wasm"],
  banner: { js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);' },
});
copyFileSync("js/generated/core_bg.wasm", "dist/tfdata.wasm");
if (!quick) run("npx tsc");
