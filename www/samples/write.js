// Writes the samples with the package's own writers, each with the manifest that the page opens it by.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { datasets } from "./datasets.js";
import { messages } from "./messages.js";

/** @typedef {{ name: string, files: Map<string, Uint8Array> }} Sample */

/** @param {string} folder */
export async function writeSamples(folder) {
  const catalog = JSON.parse(readFileSync(new URL("catalog.json", import.meta.url), "utf8"));
  for (const { id } of catalog.datasets) writeSample(folder, id, await datasets[id]());
  for (const { id } of catalog.messages) {
    writeSample(folder, id, { name: `${id}.pb`, files: new Map([[`${id}.pb`, messages[id]()]]) });
  }
}

/**
 * @param {string} folder
 * @param {string} id
 * @param {Sample} sample
 */
function writeSample(folder, id, { name, files }) {
  for (const [path, bytes] of files) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), bytes);
  }
  const manifest = { name, files: Array.from(files.keys(), (path) => ({ path, url: path })) };
  writeFileSync(join(folder, `${id}.json`), JSON.stringify(manifest));
}
