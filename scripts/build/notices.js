// The licences of all that is compiled or bundled into the package.
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { ScriptError, root } from "../shell.js";

/** @typedef {{ title: string, licence: string, folder: string }} Component */

const UNNAMED = "see below";

const INTRODUCTION = `tfdata-wasm is under the Apache License 2.0: see LICENSE. It holds the work of others, listed here.

The names and numbers of the messages and their fields are those of TensorFlow,
Copyright The TensorFlow Authors, under the Apache License 2.0.

The Rust standard library, Copyright The Rust Project Developers, is used under the Apache License 2.0.`;

/**
 * @param {string} folder One that cargo unpacked, whose manifest is therefore in a normal form.
 * @returns {Component}
 */
function crate(folder) {
  const [, licence = UNNAMED] = /^license = "(.*)"/m.exec(readFileSync(join(folder, "Cargo.toml"), "utf8")) ?? [];
  return { title: basename(folder).replace(/-(?=\d+\.)/, " "), licence, folder };
}

/**
 * @param {string} folder
 * @returns {Component}
 */
function npmPackage(folder) {
  const { name, version, license = UNNAMED } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  return { title: `${name} ${version}`, licence: license, folder };
}

/** @param {Component} component */
function licenceTexts({ title, licence, folder }) {
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && /^(licen[cs]e|copying|copyright|notice)/i.test(entry.name))
    .map(({ name }) => readFileSync(join(folder, name), "utf8").replaceAll("\r", "").trim());
  if (texts.length > 0) return texts;
  if (licence === UNNAMED) throw new ScriptError(`${title} has no licence, so it cannot be shipped.`);
  return ["Published under the licence named above, with no text or copyright line of its own."];
}

/**
 * Writes dist/NOTICES.txt. A text that many components share stands once.
 * @param {string[]} crateFolders
 * @param {string[]} bundledFiles Relative to the checkout.
 */
export function writeNotices(crateFolders, bundledFiles) {
  const packageFolders = bundledFiles.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
  const components = [
    ...[...new Set(crateFolders)]
      .filter((folder) => /-\d+\.\d+\.\d+[^/\\]*$/.test(folder) && folder !== root)
      .map(crate),
    ...[...new Set(packageFolders)].map((folder) => npmPackage(join(root, folder))),
  ].sort((a, b) => a.title.localeCompare(b.title, "en"));

  /** @type {Map<string, string[]>} */
  const usersOf = new Map();
  for (const component of components) {
    for (const text of licenceTexts(component)) {
      usersOf.set(text, [...(usersOf.get(text) ?? []), `${component.title} (${component.licence})`]);
    }
  }
  const sections = [...usersOf].map(([text, users]) => `${users.join("\n")}\n\n${text}`);
  writeFileSync(join(root, "dist/NOTICES.txt"), [INTRODUCTION, ...sections].join(`\n\n${"-".repeat(80)}\n`) + "\n");
}
