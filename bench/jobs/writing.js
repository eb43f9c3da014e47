// The package's writers. Each pass writes to a new place, so that none pays for removing the one before.
import { randomBytes } from "node:crypto";

/** @typedef {import("./ours.js").Package} Package */
/** @typedef {import("../../js/entries/api.js").Compression} Compression */

let pass = 0;
/** @type {((target: string) => Promise<{ count: number }>) | undefined} */
let writeLoaded;

/**
 * Writes a workload's elements, which are already in memory.
 * @param {Package} tfdata
 * @param {string} source
 * @param {string} target
 */
export async function fromMemory(tfdata, source, target) {
  writeLoaded ??= await load(tfdata, source);
  return writeLoaded(`${target}.${pass++}`);
}

/**
 * Tensors for a saved dataset; plain numbers and strings for Examples, as TensorFlow is given them too.
 * @param {Package} tfdata
 * @param {string} source
 * @returns {Promise<NonNullable<typeof writeLoaded>>}
 */
async function load({ open, saveDataset, toPlain, writeTfRecord }, source) {
  const dataset = await open(source);
  const { compression, spec } = dataset;
  /** @type {unknown[]} */
  const elements = [];
  if (spec) {
    for await (const element of dataset) elements.push(element);
    return (target) => saveDataset(target, elements, { compression, spec });
  }
  for await (const { size, columns } of dataset.batches({ size: 1024 })) {
    const plain = /** @type {Record<string, unknown[][]>} */ (toPlain(columns, { int64: "number" }));
    for (let row = 0; row < size; row++) {
      elements.push(Object.fromEntries(Object.entries(plain).map(([name, rows]) => [name, rows[row][0]])));
    }
  }
  /** @type {Record<string, import("../../js/entries/api.js").FeatureKind>} */
  const features = {};
  for (const name of Object.keys(/** @type {object} */ (elements[0]))) {
    features[name] = name.startsWith("int") ? "int64" : name.startsWith("float") ? "float32" : "string";
  }
  return (target) => writeTfRecord(target, elements, { compression, features });
}

/**
 * Reads a workload and writes it again.
 * @param {Package} tfdata
 * @param {string} source
 * @param {string} target
 */
export async function copy({ open, saveDataset, writeTfRecord }, source, target) {
  const dataset = await open(source);
  const write = dataset.spec ? saveDataset : writeTfRecord;
  return write(`${target}.${pass++}`, dataset, { compression: dataset.compression });
}

/**
 * Writes `totalBytes` of noise, to a TFRecord file if `shards` is 0.
 * @param {Package} tfdata
 * @param {string} target
 * @param {number} totalBytes
 * @param {Compression} compression
 * @param {number} shards
 */
export function large({ saveDataset, tensor, writeTfRecord }, target, totalBytes, compression, shards) {
  const image = tensor([randomBytes(100_000)]);
  function* rows() {
    for (let index = 0; index < totalBytes / 100_000; index++) yield { image, label: tensor(BigInt(index)) };
  }
  return shards ? saveDataset(target, rows(), { compression, shards }) : writeTfRecord(target, rows(), { compression });
}
