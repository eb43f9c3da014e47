// The slim entry point in Node, which adds paths.
import "./node-host.js";

export * from "./slim.js";
