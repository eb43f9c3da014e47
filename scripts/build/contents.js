// What the package is made of.

/**
 * @typedef {object} WasmModule
 * @property {string} name Gives js/generated/NAME.js (the glue), NAME-bytes.ts and NAME-node.ts (the module).
 * @property {string} crate The cargo package that is compiled.
 * @property {string} [mainCrateLevel] The `opt-level` of the main crate within this module, unless it is the profile's.
 * @property {string} [optimise] wasm-opt's level; `-O3` unless given.
 * @property {string} [secondGlue] The name of a copy of the glue, which runs a second instance of the module.
 */

/** @type {WasmModule[]} */
export const wasmModules = [
  // The reader, the writers and the messages.
  { name: "core", crate: "tfdata-wasm" },
  // The messages alone, for tfdata-wasm/messages.
  { name: "message-types", crate: "tfdata-messages", mainCrateLevel: "s", optimise: "-Os" },
  // The compiler for .proto files and the types that it loads, for tfdata-wasm/schema.
  { name: "schema", crate: "tfdata-schema", mainCrateLevel: "s", optimise: "-O1" },
  // The text format and ProtoJSON, which only tfdata-wasm/text loads.
  { name: "text", crate: "tfdata-text", optimise: "-O1" },
  // The codecs of ArrayRecord, which only tfdata-wasm/array-record loads.
  { name: "array-record", crate: "tfdata-array-record" },
  // The Parquet and Arrow readers and the Parquet writer, which only tfdata-wasm/parquet loads.
  { name: "parquet", crate: "tfdata-parquet", optimise: "-O1", secondGlue: "parquet-reader" },
];

/** Each becomes dist/NAME.js, and needs its line under `exports` in package.json. */
export const entries = {
  index: "js/entries/index.ts",
  node: "js/entries/node.ts",
  slim: "js/entries/slim.ts",
  "slim-node": "js/entries/slim-node.ts",
  text: "js/entries/text.ts",
  "array-record": "js/entries/array-record.ts",
  parquet: "js/entries/parquet.ts",
  pictures: "js/entries/pictures.ts",
};

/** These entries run the code in js/messages on another WebAssembly module than the core, which has the same exports. */
export const entriesByModule = {
  "message-types": { messages: "js/entries/messages.ts", "messages-node": "js/entries/messages-node.ts" },
  schema: { schema: "js/entries/schema.ts", "schema-node": "js/entries/schema-node.ts" },
};

/** The program of the worker threads in Node, which is not exported. */
export const workerEntries = { worker: "js/entries/worker.ts" };

export const commandEntries = { cli: "js/cli/main.ts" };
