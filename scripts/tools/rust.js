// Finds or installs the Rust tools, and puts them on this process's PATH.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ScriptError, attempt, outputOf, putOnPath, root, say, which } from "../shell.js";
import { cachePath, installFromCondaForge } from "./install.js";

export const WASM_TARGET = "wasm32-unknown-unknown";
const CONDA_RUST = "1.96";
const WASM_PACK = "0.14.0";
// Without a network, rustup waits for ever.
const RUSTUP_TIMEOUT_MS = 180_000;

/** Returns the `rust-version` that Cargo.toml states. */
function minimumRustVersion() {
  const match = /^rust-version = "(.+)"/m.exec(readFileSync(join(root, "Cargo.toml"), "utf8"));
  if (!match) throw new ScriptError("Cargo.toml does not state rust-version.");
  return match[1];
}

/** Returns the version of a compiler that is too old, and `undefined` if it is recent enough or missing. */
function outdatedVersion(rustc = "rustc") {
  const version = outputOf([rustc, "--version"])?.split(" ")[1];
  return version && version.localeCompare(minimumRustVersion(), "en", { numeric: true }) < 0 ? version : undefined;
}

function canBuild(rustc = "rustc") {
  const libraries = outputOf([rustc, "--print", "target-libdir", "--target", WASM_TARGET]);
  return libraries !== undefined && existsSync(libraries) && !outdatedVersion(rustc);
}

function useCachedRust() {
  if (!canBuild(cachePath("rust/bin/rustc"))) return false;
  putOnPath(cachePath("rust/bin"));
  return true;
}

/** @param {string[]} args */
function rustup(...args) {
  if (!which("rustup")) return false;
  say(`Running rustup ${args.join(" ")}`);
  return attempt(["rustup", ...args], { timeout: RUSTUP_TIMEOUT_MS });
}

/** Makes sure that the Rust on PATH is recent enough and can compile to WebAssembly. */
export function ensureRust() {
  if (canBuild() || useCachedRust()) return;
  const packages = [`rust=${CONDA_RUST}`, `rust-std-${WASM_TARGET}=${CONDA_RUST}`, "wasm-pack"];
  if (installFromCondaForge("rust", packages) && useCachedRust()) return;
  // Updating the user's toolchain would affect their other projects, so that is left to them.
  const outdated = outdatedVersion();
  if (outdated) {
    throw new ScriptError(
      `The build needs Rust ${minimumRustVersion()} or later, but found ${outdated}. Run "rustup update".`,
    );
  }
  if (rustup("target", "add", WASM_TARGET) && canBuild()) return;
  throw new ScriptError(
    `Rust's ${WASM_TARGET} target is missing and could not be installed. ` +
      `Get Rust ${minimumRustVersion()} or later from https://rustup.rs, then run "rustup target add ${WASM_TARGET}".`,
  );
}

export function ensureRustLinters() {
  ensureRust();
  if (outputOf(["cargo", "fmt", "--version"]) && outputOf(["cargo", "clippy", "--version"])) return;
  if (rustup("component", "add", "rustfmt", "clippy")) return;
  throw new ScriptError(`rustfmt or clippy could not be installed. Run "rustup component add rustfmt clippy".`);
}

/**
 * Compiles a published crate's program into the cache, unless it is there already.
 * @param {string} program
 * @param {string} crate
 * @param {string} version
 */
function cargoInstall(program, crate, version) {
  const folder = cachePath(`${program}-${version}`);
  putOnPath(join(folder, "bin"));
  if (outputOf([join(folder, "bin", program), "--version"])) return;

  say(`Compiling ${program} ${version} into ${folder}; this takes a few minutes, once`);
  // Optimising these programs takes far longer than they will ever run.
  const command = ["cargo", "install", crate, "--version", version, "--debug", "--quiet", "--force", "--root", folder];
  if (attempt(command, { env: { CARGO_PROFILE_DEV_DEBUG: "0" } })) return;
  throw new ScriptError(`${program} could not be installed. Run "cargo install ${crate} --version ${version}".`);
}

/** The wasm-bindgen command and its test runner, whose version must be the crate's. */
export function ensureWasmBindgen() {
  ensureRust();
  const locked = /name = "wasm-bindgen"\s+version = "(.+)"/.exec(readFileSync(join(root, "Cargo.lock"), "utf8"));
  if (!locked) throw new ScriptError("Cargo.lock does not list wasm-bindgen.");
  if (outputOf(["wasm-bindgen", "--version"])?.split(" ")[1] === locked[1]) return;
  cargoInstall("wasm-bindgen", "wasm-bindgen-cli", locked[1]);
}

export function ensureWasmPack() {
  ensureWasmBindgen();
  if (!outputOf(["wasm-pack", "--version"])) cargoInstall("wasm-pack", "wasm-pack", WASM_PACK);
}
