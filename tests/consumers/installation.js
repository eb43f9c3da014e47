// The packed package, installed beside the consumers' tools. It is outside the checkout, whose files and
// node_modules would otherwise stand in for any that the tarball lacks.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, rmSync } from "node:fs";
import { delimiter, join } from "node:path";
import { root } from "../../scripts/shell.js";
import { cachePath } from "../../scripts/tools/install.js";
import { ensurePackages } from "../../scripts/tools/packages.js";

export const installation = cachePath("consumers");
export const apps = join(installation, "apps");
export const installed = (name) => join(installation, "node_modules", name);
export const FIXTURE = join(root, "tests/fixtures/datasets/tfrecord-gzip/data.tfrecord.gz");
export const dataset = join(apps, "data.tfrecord.gz");

export const environment = {
  // What `npm test` sets would point an inner npm at the checkout.
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(config_local_prefix|package)/.test(name)),
  ),
  PATH: installed(".bin") + delimiter + process.env.PATH,
  DATASET: dataset,
  DENO_NO_UPDATE_CHECK: "1",
  NEXT_TELEMETRY_DISABLED: "1",
  NO_COLOR: "1",
};

/** Runs a command that must succeed, and gives its `stdout` and `stderr`. */
export function execute([program, ...args], cwd = installation) {
  const result = spawnSync(program, args, { cwd, env: environment, encoding: "utf8", timeout: 2_400_000 });
  assert.equal(result.status, 0, `${program} ${args.join(" ")}\n${result.error ?? result.stdout + result.stderr}`);
  return result;
}

/** Packs dist/ as it stands, and installs it. Gives the tarball's path and the paths in it. */
export function install() {
  mkdirSync(installation, { recursive: true });
  for (const stale of [apps, installed("tfdata-wasm"), installed(".vite")])
    rmSync(stale, { recursive: true, force: true });
  for (const name of ["package.json", "package-lock.json", "apps"]) {
    cpSync(join(import.meta.dirname, name), join(installation, name), { recursive: true });
  }
  cpSync(FIXTURE, dataset);
  ensurePackages(installation);

  const { stdout } = execute(["npm", "pack", "--json", "--ignore-scripts", "--pack-destination", installation], root);
  const [{ filename, files }] = JSON.parse(stdout);
  const tarball = join(installation, filename);
  execute(["npm", "install", "--no-save", "--ignore-scripts", "--no-audit", "--prefer-offline", tarball]);
  return { tarball, paths: files.map(({ path }) => path) };
}

/** Bundles the workers of apps/workerd, runs one, and gives what it printed. */
export function runInWorkerd(worker) {
  const app = join(apps, "workerd");
  const flags = ["--bundle", "--format=esm", "--external:tfdata-wasm/tfdata.wasm", "--outdir=dist"];
  execute(["esbuild", "slim.js", "embedded.js", ...flags], app);
  return execute(["workerd", "test", "config.capnp", worker], app).stdout;
}

// The fixture's 3,000 Examples have the ids 0 to 2,999.
export const SLIM_REPORT = { dtype: "DT_FLOAT", count: 3000, idSum: (2999 * 3000) / 2 };
export const REPORT = { ...SLIM_REPORT, text: 'name: "x"\ndtype: DT_FLOAT\n', oneErrorClass: true };

/** Holds the output of apps/exercise.js against what it should be. */
export function assertReport(output, expected = REPORT) {
  assert.equal(output.trim(), JSON.stringify(expected));
}
