import { pathToFileURL } from "node:url";
import { batches } from "./ours.js";

/**
 * Reads the records as bytes, as Google's reader does.
 * @param {import("./ours.js").Package} tfdata
 * @param {string} source
 * @param {string} entry The path of tfdata-wasm/array-record in the package under test.
 */
export async function records(tfdata, source, entry) {
  const { arrayRecord } = await import(pathToFileURL(entry).href);
  return batches(tfdata, source, 1024, { records: "bytes", formats: [arrayRecord] });
}
