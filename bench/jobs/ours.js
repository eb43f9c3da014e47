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
