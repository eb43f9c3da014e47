// From js/ to the JavaScript in dist/.
import { chmodSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";
import { ScriptError, root } from "../shell.js";
import { commandEntries, entries, entriesByModule, workerEntries } from "./contents.js";

/**
 * Gives the paths of the files that went in.
 * @param {import("esbuild").BuildOptions} options
 */
async function bundle(options) {
  const shared = { absWorkingDir: root, outdir: "dist", bundle: true, target: "es2022" };
  // esbuild has printed its own errors by then.
  const { metafile } = await build({ ...shared, format: "esm", ...options, metafile: true }).catch(() => {
    throw new ScriptError("failed: esbuild");
  });
  return Object.keys(metafile.inputs);
}

/**
 * The entries share one file, so that there is one `TfDataError`, one list of engines and one zlib among them.
 * @type {import("esbuild").Plugin}
 */
const sharedErrors = {
  name: "shared-errors",
  setup(bundler) {
    const shared = ["js/errors.js", "js/wasm/native-gunzip.js", "js/write/shared-engine.js"].map((path) =>
      join(root, path),
    );
    bundler.onResolve({ filter: /\/(errors|native-gunzip|shared-engine)\.js$/ }, ({ path, resolveDir }) =>
      shared.includes(join(resolveDir, path)) ? { path: "./errors.js", external: true } : undefined,
    );
  },
};

/**
 * An entry that loads another with `import()` takes it from that entry's own file.
 * @type {import("esbuild").Plugin}
 */
const lazyEntries = {
  name: "lazy-entries",
  setup(bundler) {
    bundler.onResolve({ filter: /\/entries\/[\w-]+\.js$/ }, ({ path, kind }) =>
      kind === "dynamic-import" ? { path: `./${basename(path)}`, external: true } : undefined,
    );
  },
};

/**
 * An `import` of one of Node's modules loads all its lazy parts too, which costs every start some milliseconds.
 * Only the default export is offered, since esbuild would copy every property to give named ones.
 * @type {import("esbuild").Plugin}
 */
const lazyBuiltins = {
  name: "lazy-builtins",
  setup(bundler) {
    bundler.onResolve({ filter: /^node:/ }, ({ path }) => ({ path, namespace: "builtin" }));
    bundler.onLoad({ filter: /^/, namespace: "builtin" }, ({ path }) => ({
      contents: `export default process.getBuiltinModule("${path}");`,
    }));
  },
};

/**
 * @param {string} name The module to use in place of the core.
 * @returns {import("esbuild").Plugin}
 */
const replaceCore = (name) => ({
  name: "replace-core",
  setup(bundler) {
    bundler.onResolve({ filter: /\/generated\/core\.js$/ }, () => ({ path: join(root, `js/generated/${name}.js`) }));
  },
});

/**
 * Each entry is one file, since every further one slows the start. None is minified: Node shows the line that threw.
 */
export async function bundleLibrary() {
  const plugins = [sharedErrors, lazyEntries, lazyBuiltins];
  const bundles = await Promise.all([
    bundle({ entryPoints: { errors: "js/entries/shared.ts" } }),
    bundle({ entryPoints: { ...entries, ...workerEntries }, plugins }),
    ...Object.entries(entriesByModule).map(([name, entryPoints]) =>
      bundle({ entryPoints, plugins: [...plugins, replaceCore(name)] }),
    ),
  ]);
  const inputs = bundles.flat();
  const stray = inputs.find((path) => /^(www|js\/cli)\//.test(path));
  if (stray) throw new ScriptError(`The library imports ${stray}, but may hold nothing of the viewer or the command.`);
  return inputs;
}

/**
 * The command imports the library by its name, as any user does, and js/cli/library.ts stands for the main entry.
 * @type {import("esbuild").Plugin}
 */
const libraryOfCommand = {
  name: "library-of-command",
  setup(bundler) {
    bundler.onResolve({ filter: /^tfdata-wasm$/ }, () => ({ path: join(root, "js/cli/library.ts") }));
  },
};

export async function bundleCommand() {
  const inputs = await bundle({
    entryPoints: commandEntries,
    splitting: true,
    chunkNames: "cli-[hash]",
    platform: "node",
    external: ["tfdata-wasm"],
    plugins: [libraryOfCommand],
    // For the CommonJS libraries that it takes in.
    banner: { js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);' },
  });
  chmodSync(join(root, "dist/cli.js"), 0o755);
  return inputs;
}
