// What the tests of selections share.
import { open, toTfRecord } from "tfdata-wasm";
import { collect } from "../../support/corpus.js";

export const fileOf = async (rows, options) =>
  new Uint8Array(await new Response(toTfRecord(rows, options)).arrayBuffer());
export const datasetOf = async (rows, options) => open(await fileOf(rows), options);

/** Gives the index that each element has in the dataset that was opened. */
export const indexesOf = async (dataset) => (await collect(dataset.storedElements())).map(({ index }) => index);
export const matches = async (dataset, condition) => indexesOf(dataset.filter(condition));
