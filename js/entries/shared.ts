// What all the entry points must have in common. It becomes dist/errors.js, the only file that they import.
export * from "../errors.js";
export * from "../wasm/native-gunzip.js";
export * from "../write/shared-engine.js";
