// The package's passes over a workload. This file runs in a browser too. Each gives the number of elements.

/** @typedef {typeof import("../../js/entries/api.js")} Package */
/** @typedef {import("../../js/entries/api.js").Source} Source */

/**
 * @param {Package} tfdata
 * @param {Source} source
 * @param {number} size
 * @param {import("../../js/entries/api.js").OpenOptions} [options]
 */
export async function batches({ open }, source, size, options) {
  let count = 0;
  for await (const batch of (await open(source, options)).batches({ size })) count += batch.size;
  return count;
}

/**
 * @param {Package} tfdata
 * @param {Source} source
 */
export async function elements({ open }, source) {
  let count = 0;
  for await (const element of await open(source)) if (element !== null) count++;
  return count;
}

/**
 * @param {Package} tfdata
 * @param {Source} source
 * @param {string} condition
 */
export async function matches({ open }, source, condition) {
  return (await open(source)).filter(condition).count();
}

/**
 * @param {Package} tfdata
 * @param {Source} source
 */
export async function shuffled({ open }, source) {
  let count = 0;
  const dataset = (await open(source, { records: "bytes" })).shuffle({ seed: 1 });
  for await (const batch of dataset.batches({ size: 1024 })) count += batch.size;
  return count;
}

/**
 * A plain download, to compare with. Gives the number of bytes.
 * @param {Package} _
 * @param {string} url
 */
export async function download(_, url) {
  return (await (await fetch(url)).arrayBuffer()).byteLength;
}
