import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { open, saveDataset, tensor, writeDataset, writeTfRecord } from "tfdata-wasm";
import { arrayRecord } from "tfdata-wasm/array-record";
import { parquet } from "tfdata-wasm/parquet";
import { readPlain, scratchFolder } from "../../support/writing.js";

const scratch = scratchFolder();
const script = join(import.meta.dirname, "killed-writer.js");
const [OLD, NEW] = ["old", "new new new"];

const formats = [arrayRecord, parquet];
const FUNCTIONS = { saveDataset, writeTfRecord };

async function oldData(writer) {
  const path = join(mkdtempSync(scratch("case-")), "out");
  if (writer in FUNCTIONS) await FUNCTIONS[writer](path, [tensor("old")]);
  else await writeDataset(path, [{ text: "old" }], { format: writer, formats });
  return path;
}

async function contentOf(path, options) {
  const elements = await readPlain(path, { formats, ...options });
  return elements.map((element) => String(element.text ?? element).slice(0, 3)).join(" ");
}

for (const [writer, expected] of [
  ["saveDataset", [OLD, "aside", NEW]],
  ["writeTfRecord", [OLD, NEW]],
  ["array-record", [OLD, NEW]],
  ["tfds", [OLD, "aside", NEW]],
  ["huggingface", [OLD, "aside", NEW]],
]) {
  test(`killed at any step, ${writer} leaves the old data or the new`, async () => {
    const outcomes = new Set();
    for (let step = 1, killed = true; killed; step++) {
      const path = await oldData(writer);
      killed = spawnSync(process.execPath, [script, writer, path, step]).signal === "SIGKILL";
      // Of a TFDS dataset, only the folder of one version is replaced.
      const replaced = writer === "tfds" ? join(path, "1.0.0") : path;
      outcomes.add(existsSync(replaced) ? await contentOf(path) : "aside");
      if (!existsSync(replaced)) {
        const { code, message } = await open(replaced).catch((error) => error);
        const [, old, fresh] = /old data is whole in (\S+), and the new in (\S+)/.exec(message);
        assert.deepEqual([code, await contentOf(old), await contentOf(fresh)], ["incomplete", OLD, NEW]);
      }
      if (writer === "writeTfRecord") assert.equal(await contentOf(dirname(path)), await contentOf(path));
      for (const name of readdirSync(dirname(replaced))) {
        // The shards of TFDS are plain TFRecord files, and only its metadata makes them a split.
        const options = writer === "tfds" ? { split: "train" } : {};
        // An empty file is the one leftover that opens, and it holds nothing to mistake.
        const content = await contentOf(join(dirname(replaced), name), options).catch(() => "");
        assert.ok(["", OLD, NEW].includes(content), `after step ${step}, ${name} passes for finished: ${content}`);
      }
    }
    assert.deepEqual([...outcomes], expected);
  });

  test(`when there is no more room, ${writer} says so and keeps the old data`, async () => {
    const path = await oldData(writer);
    const limited = ["-c", 'ulimit -f 3000; exec "$@"', "sh", process.execPath, script, writer, path, 0];
    assert.equal(spawnSync("sh", limited, { encoding: "utf8" }).stdout, "io\n");
    assert.deepEqual([await contentOf(path), readdirSync(dirname(path))], [OLD, ["out"]]);
    if (writer === "tfds") assert.deepEqual(readdirSync(path), ["1.0.0"]);
  });
}
