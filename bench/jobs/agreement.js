// Shows that the package and the peer do the same work: every value of every column is the same in both.
import assert from "node:assert/strict";
import { crc32 } from "node:zlib";
import { readElements } from "./npm-parts.js";

/** @typedef {import("../../js/entries/api.js").Tensor} Tensor */
/** @typedef {Tensor | import("../../js/entries/api.js").Ragged} Column */

/** A running checksum of each column's bytes. */
class Digests {
  /** @type {Record<string, number>} */
  byColumn = {};

  /**
   * @param {string | number} column
   * @param {Tensor["data"]} data
   */
  add(column, data) {
    for (const part of Array.isArray(data) ? data : [data]) {
      this.byColumn[column] = crc32(part, this.byColumn[column] ?? 0);
    }
  }
}

/**
 * @param {import("./ours.js").Package} tfdata
 * @param {string} path
 * @param {number} size
 */
export async function check({ open }, path, size) {
  const ours = new Digests();
  const dataset = await open(path);
  for await (const { columns } of dataset.batches({ size })) {
    const byKey = /** @type {Record<string, Column>} */ (dataset.spec?.kind === "tensor" ? [columns] : columns);
    for (const [index, key] of Object.keys(byKey).sort().entries()) {
      const column = byKey[key];
      ours.add(dataset.spec ? index : key, (column.kind === "ragged" ? column.values : column).data);
    }
  }

  const theirs = new Digests();
  const [float, integer] = [new Float32Array(1), new Int32Array(2)];
  await readElements(path, (element) => {
    if (Array.isArray(element)) return element.forEach(({ data }, index) => theirs.add(index, data));
    for (const [name, { bytes, floats, integers }] of Object.entries(element)) {
      if (bytes) theirs.add(name, /** @type {Uint8Array[]} */ (bytes.value));
      for (const value of floats?.value ?? []) theirs.add(name, float.fill(Number(value)));
      for (const { low, high } of /** @type {import("protobufjs").Long[]} */ (integers?.value ?? [])) {
        theirs.add(name, integer.fill(low).fill(high, 1));
      }
    }
  });
  assert.notDeepEqual(ours.byColumn, {}, `${path} gave no columns`);
  assert.deepEqual(ours.byColumn, theirs.byColumn, `the package and the peer disagree on ${path}`);
}
