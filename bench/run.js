// The benchmark: runs the suites in bench/suites, and prints their tables as Markdown.
//
// It installs the tarball, runs it and its peers in interleaved rounds, and keeps the best time of each. Ours runs on one
// thread unless a table says otherwise, and its peers on all cores. Times move by about 15% from run to run.
//
// To add a suite, add a file there that exports `run(bench)`; `Bench` in harness/bench.js says what it is given.
import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { ScriptError, main, say } from "../scripts/shell.js";
import { Bench } from "./harness/bench.js";

const suites = readdirSync(join(import.meta.dirname, "suites")).map((file) => file.replace(/\.js$/, ""));

const USAGE = `npm run bench -- [OPTIONS]

  --only NAME       a suite (${suites.join(", ")}),
                    or part of a workload's name (images, gzip, rows-none); may be repeated
  --rounds N        the best of N interleaved rounds (3)
  --without WHO     leave out tensorflow, npm or elements; may be repeated
  --dist            time dist/ as it is, not the installed tarball; "node bench/run.js --dist" builds nothing`;

function parseOptions() {
  try {
    return parseArgs({
      options: {
        only: { type: "string", multiple: true, default: [] },
        rounds: { type: "string", default: "3" },
        without: { type: "string", multiple: true, default: [] },
        dist: { type: "boolean", default: false },
        help: { type: "boolean", default: false },
      },
    }).values;
  } catch (error) {
    throw new ScriptError(`${/** @type {Error} */ (error).message}\n\n${USAGE}`);
  }
}

await main(async () => {
  const { only, rounds, without, dist, help } = parseOptions();
  if (help) return console.log(USAGE);
  if (!/^[1-9]\d*$/.test(rounds) || !without.every((name) => ["tensorflow", "npm", "elements"].includes(name))) {
    throw new ScriptError(USAGE);
  }
  const named = only.filter((name) => suites.includes(name));
  const filters = only.filter((name) => !suites.includes(name));
  const chosen = named.length > 0 ? named : filters.length > 0 ? ["reading"] : suites;

  const bench = new Bench({ rounds: Number(rounds), filters, without, dist });
  try {
    console.log(
      `${cpus()[0].model.trim()}, ${cpus().length} cores, Node ${process.version}; ` +
        `${dist ? "dist/" : "the installed tarball"}; the best of ${rounds} interleaved rounds`,
    );
    for (const name of chosen) {
      say(name);
      await (await import(`./suites/${name}.js`)).run(bench);
    }
  } finally {
    bench.cleanUp();
  }
});
