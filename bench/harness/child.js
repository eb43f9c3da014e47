// Runs one job, alone in this process, and prints its `Measurement` as JSON.
import { pathToFileURL } from "node:url";
import { peakBytes } from "./memory.js";

/** @type {import("./bench.js").Job & { entry: string }} */
const { entry, module, name, args = [], passes = 2 } = JSON.parse(process.argv[2]);
const tfdata = await import(pathToFileURL(entry).href);
const job = (await import(`../${module}`))[name];

let seconds = Infinity;
let cpuSeconds = Infinity;
let result;
for (let pass = 0; pass < passes; pass++) {
  const [started, cpuBefore] = [performance.now(), process.cpuUsage()];
  result = await job(tfdata, ...args);
  const { user, system } = process.cpuUsage(cpuBefore);
  seconds = Math.min(seconds, (performance.now() - started) / 1e3);
  cpuSeconds = Math.min(cpuSeconds, (user + system) / 1e6);
}
console.log(JSON.stringify({ seconds, cpuSeconds, peakBytes: peakBytes(), result }));
