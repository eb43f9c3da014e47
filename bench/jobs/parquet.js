import { writeFile } from "node:fs/promises";
import { pathToFileURL } from "node:url";

/**
 * @param {import("./ours.js").Package} tfdata
 * @param {string | string[]} source
 * @param {string} out
 * @param {string} entry The path of `tfdata-wasm/parquet`.
 */
export async function convert({ open }, source, out, entry) {
  const { toParquet } = await import(pathToFileURL(entry).href);
  await writeFile(out, toParquet(await open(source)));
}
