// Converting one table of 200,000 rows and 20 columns. Ours is the whole command, with its start and its default jobs.
// Each peer has all the cores, and its imports are not timed.
import { spawnSync } from "node:child_process";
import { mkdirSync, rmSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { ScriptError, root, say } from "../../scripts/shell.js";
import { cachePath } from "../../scripts/tools/install.js";
import { ensureDataTools } from "../../scripts/tools/other-tools.js";
import { ensurePythonPackage } from "../../scripts/tools/python.js";
import { ensureTensorFlowDatasets } from "../../scripts/tools/tensorflow.js";
import { milliseconds, peak, printTable, times } from "../harness/report.js";
import { writeOnce } from "../harness/workloads.js";

const JOBS = join(root, "bench/jobs");
const INPUTS = cachePath("conversions");
const MEMORY_TARGET = 512e6;
/** The command takes a second or so, and one slow spell of the machine would decide a single run. */
const OUR_RUNS_IN_A_ROUND = 2;

/**
 * @typedef {object} Conversion
 * @property {string} title
 * @property {string} input
 * @property {string} to
 * @property {string[]} [flags]
 * @property {string} peer
 * @property {number} target
 */

/** @type {Record<string, Record<string, Conversion>>} By the program in jobs/conversions that has the peer. */
const CONVERSIONS = {
  table_peers: {
    "csv-parquet": { title: "CSV to Parquet", input: "table.csv", to: "parquet", peer: "pyarrow", target: 0.2 },
    "jsonl-parquet": {
      title: "JSON lines to Parquet",
      input: "table.jsonl",
      to: "parquet",
      peer: "pyarrow",
      target: 0.35,
    },
    "parquet-jsonl": {
      title: "Parquet to JSON lines",
      input: "table.parquet",
      to: "jsonl",
      peer: "DuckDB",
      target: 0.5,
    },
  },
  tensorflow_peers: {
    "parquet-tfrecord": {
      title: "Parquet to TFRecord",
      input: "table.parquet",
      to: "tfrecord",
      peer: "pyarrow with `TFRecordWriter`",
      target: 6,
    },
    "tfrecord-array-record": {
      title: "TFRecord to ArrayRecord",
      input: "table.tfrecord",
      to: "array-record",
      peer: "Google's writer",
      target: 1,
    },
    "parquet-tfds": {
      title: "Parquet to TFDS",
      input: "table.parquet",
      to: "tfds",
      peer: "a TFDS builder, scaled from a quarter",
      target: 20,
    },
    "tfds-parquet": {
      title: "TFDS to Parquet",
      input: "table",
      to: "parquet",
      flags: ["--split", "train"],
      peer: "TensorFlow with pyarrow",
      target: 1.5,
    },
  },
  tfx_peers: {
    "examples-arrow": {
      title: "`Example`s to Arrow",
      input: "table.tfrecord",
      to: "arrow",
      peer: "`tfx_bsl`, decoding only",
      target: 4,
    },
  },
};

/** @param {import("../harness/bench.js").Bench} bench */
export function run(bench) {
  const tensorFlow = ensureTensorFlowDatasets();
  /** @type {Record<string, string | undefined>} */
  const pythons = { table_peers: ensureDataTools(), tensorflow_peers: tensorFlow, tfx_peers: ensureTfxBsl() };
  writeOnce(INPUTS, (unfinished) => Boolean(runPython(tensorFlow, "tables", ["make", unfinished])));

  const rows = [];
  const outputs = [];
  for (const [program, conversions] of Object.entries(CONVERSIONS)) {
    const [names, python, folder] = [Object.keys(conversions), pythons[program], join(bench.scratch, program)];
    const ourPath = (/** @type {string} */ name) => join(folder, `our_${name.replaceAll("-", "_")}`);
    /** @type {Record<"usual" | "oneJob", ReturnType<typeof runCommand>[]>[]} */
    const ourRuns = names.map(() => ({ usual: [], oneJob: [] }));
    /** @type {Record<string, number>[]} */
    const theirRounds = [];
    for (let round = 0; round < bench.rounds; round++) {
      rmSync(folder, { recursive: true, force: true });
      mkdirSync(folder);
      for (let run = 0; run < OUR_RUNS_IN_A_ROUND; run++) {
        for (const [at, name] of names.entries()) {
          ourRuns[at].oneJob.push(runCommand(bench, conversions[name], ourPath(name), ["--jobs", "1"]));
          ourRuns[at].usual.push(runCommand(bench, conversions[name], ourPath(name), []));
        }
      }
      if (python) theirRounds.push(JSON.parse(runPython(python, program, [INPUTS, folder, ...names]).stdout));
    }
    for (const [at, name] of names.entries()) {
      const { title, to, peer, target } = conversions[name];
      const { usual, oneJob } = ourRuns[at];
      const [ours, alone] = [usual, oneJob].map((runs) => Math.min(...runs.map(({ seconds }) => seconds)));
      const theirs = python ? Math.min(...theirRounds.map((round) => round[name])) : NaN;
      const ratio = python ? times(theirs / ours, target) : "**NOT MEASURED: the peer could not be installed**";
      const memory = peak(Math.max(...usual.map(({ peakBytes }) => peakBytes)), MEMORY_TARGET);
      rows.push([title, peer, ...[ours, alone, theirs].map(milliseconds), ratio, `${target}×`, memory]);
      outputs.push(to, ourPath(name), ...(python ? [to, join(folder, name)] : []));
    }
  }
  say("Checking that every output has the table's values");
  runPython(tensorFlow, "tables", ["check", INPUTS, ...outputs]);
  const headings = [
    "conversion",
    "peer",
    "ours",
    "`--jobs 1`",
    "the peer",
    "as fast",
    "target",
    "our memory (target: 512 MB)",
  ];
  printTable("Conversions", headings, rows);
}

/** Its decoder needs only these packages. The others that it lists include Apache Beam and an older TensorFlow. */
function ensureTfxBsl() {
  const needed = ["pyarrow", "protobuf", "tensorflow-metadata==1.21.*"];
  return ensurePythonPackage("tfx_bsl", "tfx-bsl==1.21.*", ["--no-deps", ...needed]);
}

/**
 * @param {import("../harness/bench.js").Bench} bench
 * @param {Conversion} conversion
 * @param {string} out
 * @param {string[]} jobs
 */
function runCommand(bench, { input, to, flags = [] }, out, jobs) {
  const reporter = pathToFileURL(join(JOBS, "report-peak.js")).href;
  const command = [join(bench.packageFolder, "dist/cli.js"), "convert", join(INPUTS, input), out, "--to", to, ...flags];
  rmSync(out, { recursive: true, force: true });
  const started = performance.now();
  const { stderr } = runOrFail(process.execPath, ["--import", reporter, ...command, ...jobs]);
  return { seconds: (performance.now() - started) / 1e3, peakBytes: Number(stderr.trimEnd().split("\n").at(-1)) };
}

/**
 * @param {string} python
 * @param {string} program
 * @param {string[]} args
 */
function runPython(python, program, args) {
  const env = { ...process.env, PYTHONPATH: [JOBS, join(root, "tests/oracle")].join(delimiter) };
  return runOrFail(python, ["-B", join(JOBS, "conversions", `${program}.py`), ...args], env);
}

/**
 * @param {string} program
 * @param {string[]} args
 */
function runOrFail(program, args, env = process.env) {
  const result = spawnSync(program, args, { encoding: "utf8", env });
  if (result.status !== 0) throw new ScriptError(`failed: ${[program, ...args].join(" ")}\n${result.stderr}`);
  return result;
}
