// The package's own inflate, snappy and checksum code against the best crates, all compiled to WebAssembly.
import assert from "node:assert/strict";
import { readFileSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { root, run as runCommand } from "../../scripts/shell.js";
import { WASM_TARGET, ensureWasmBindgen } from "../../scripts/tools/rust.js";
import { milliseconds, printTable, times } from "../harness/report.js";
import { workloadAt } from "../harness/workloads.js";

/** Each case is a codec, a workload, and for checksums the size of a record. @type {[string, string, number?][]} */
const CASES = [
  ["gzip", "rows-gzip"],
  ["gzip", "tokens-gzip"],
  ["gzip", "images-gzip"],
  ["gzip", "examples-gzip"],
  ["snappy", "rows-snappy"],
  ["snappy", "tokens-snappy"],
  ["snappy", "images-snappy"],
  ["checksum", "tokens-none", 440],
  ["checksum", "tokens-none", 4096],
  ["checksum", "tokens-none", 150_000],
];

/** @param {string} path */
function dataFile(path) {
  if (statSync(path).isFile()) return path;
  const names = readdirSync(path, { recursive: true, encoding: "utf8" });
  return join(path, names.filter((name) => name.endsWith(".snapshot"))[0]);
}

/** @returns {any} */
function buildModule() {
  ensureWasmBindgen();
  runCommand(["cargo", "build", "--release", "--package", "tfdata-bench-codecs", "--target", WASM_TARGET]);
  const { Module, Instance } = /** @type {any} */ (globalThis).WebAssembly;
  const module = new Module(readFileSync(join(root, "target", WASM_TARGET, "release/tfdata_bench_codecs.wasm")));
  // The library's glue is linked in and has imports, but the codecs never call them.
  const unusedImports = new Proxy({}, { get: () => new Proxy({}, { get: () => () => {} }) });
  return new Instance(module, unusedImports).exports;
}

/** @param {import("../harness/bench.js").Bench} bench */
export function run(bench) {
  const wasm = buildModule();
  const rows = CASES.map(([codec, workload, recordBytes]) => {
    const bytes = readFileSync(dataFile(workloadAt(workload).path));
    const [best, results] = [[Infinity, Infinity], new Set()];
    // The extra rounds let the engine optimise the code.
    for (let round = 0; round < bench.rounds + 2; round++) {
      ["ours", "crate"].forEach((author, index) => {
        const address = wasm.input(bytes.length);
        new Uint8Array(wasm.memory.buffer).set(bytes, address);
        const started = performance.now();
        results.add(wasm[`${codec}_${author}`](recordBytes));
        best[index] = Math.min(best[index], (performance.now() - started) / 1e3);
      });
    }
    assert.equal(results.size, 1, `the two ${codec} implementations disagree`);
    return [
      codec,
      recordBytes ? `records of ${recordBytes} B` : workload,
      ...best.map(milliseconds),
      times(best[1] / best[0]),
    ];
  });
  printTable("Own code against zlib-rs, snap and crc", ["codec", "input", "ours", "the crate", "as fast"], rows);
}
