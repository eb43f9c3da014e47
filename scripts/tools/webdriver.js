import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../shell.js";
import { ensureChromium } from "./browsers.js";

/** Tells `wasm-pack test` which browser to start, and how. Gives the path of the file. */
export function writeWebDriverSettings() {
  const args = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    // Chromium does not start as root with its sandbox on.
    ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
  ];
  const path = join(root, "target/webdriver.json");
  mkdirSync(join(root, "target"), { recursive: true });
  writeFileSync(path, JSON.stringify({ "goog:chromeOptions": { binary: ensureChromium(), args } }));
  return path;
}
