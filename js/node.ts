// Node's entry point: the same interface, and paths.

export * from "./index.js";
