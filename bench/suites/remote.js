// Reading from a server that adds 30 ms to each request.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { marked, milliseconds, printTable } from "../harness/report.js";

const LATENCY_MS = 30;
const BYTES_PER_SECOND = 100e6;
const LARGE_BYTES = 300e6;

/** @param {import("../harness/bench.js").Bench} bench */
export async function run(bench) {
  const settings = [LATENCY_MS, BYTES_PER_SECOND, LARGE_BYTES].map(String);
  const server = spawn(process.execPath, [join(import.meta.dirname, "../jobs/slow-server.js"), ...settings]);
  try {
    const url = `http://127.0.0.1:${Number(await once(server.stdout, "data"))}`;
    const job = { module: "jobs/ours.js", name: "batches", passes: 1 };
    const { shards } = bench.compare({ shards: { ...job, args: [`${url}/300000/train@256`, 1024] } });
    const requests = Number(await (await fetch(`${url}/requests`)).text()) / bench.rounds;
    const large = `${url}/${LARGE_BYTES}/large`;
    const { ours, plain } = bench.compare({
      ours: { ...job, args: [large, 1024] },
      plain: { ...job, name: "download", args: [large] },
    });
    const [trips, share] = [(shards.seconds * 1e3) / LATENCY_MS, plain.seconds / ours.seconds];
    printTable(
      "From a server with 30 ms of latency and 100 MB/s",
      ["input", "time", "result", "target"],
      [
        [
          "256 shards of 300 kB",
          milliseconds(shards.seconds),
          marked(`${Math.round(trips)} round trips, ${Math.round(requests)} requests`, trips > 150 || requests > 600),
          "150 and 600",
        ],
        [
          "one file of 300 MB",
          milliseconds(ours.seconds),
          marked(`${Math.round(100 * share)}% of a plain download's speed`, share < 0.8),
          "80%",
        ],
      ],
    );
  } finally {
    server.kill();
  }
}
