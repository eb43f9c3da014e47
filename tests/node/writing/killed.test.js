import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { open, saveDataset, tensor, writeTfRecord } from "tfdata-wasm";
import { readPlain, scratchFolder } from "../../support/writing.js";

const scratch = scratchFolder();
const script = join(import.meta.dirname, "killed-writer.js");
const [OLD, NEW] = ["old", "new new new"];

async function oldData(write) {
  const path = join(mkdtempSync(scratch("case-")), "out");
  await write(path, [tensor("old")]);
  return path;
}

const contentOf = async (path) => (await readPlain(path)).map((text) => text.slice(0, 3)).join(" ");

for (const [write, expected] of [
  [saveDataset, [OLD, "aside", NEW]],
  [writeTfRecord, [OLD, NEW]],
]) {
  test(`killed at any step, ${write.name} leaves the old data or the new`, async () => {
    const outcomes = new Set();
    for (let step = 1, killed = true; killed; step++) {
      const path = await oldData(write);
      killed = spawnSync(process.execPath, [script, write.name, path, step]).signal === "SIGKILL";
      outcomes.add(existsSync(path) ? await contentOf(path) : "aside");
      if (!existsSync(path)) {
        const { code, message } = await open(path).catch((error) => error);
        const [, old, fresh] = /old data is whole in (\S+), and the new in (\S+)/.exec(message);
        assert.deepEqual([code, await contentOf(old), await contentOf(fresh)], ["incomplete", OLD, NEW]);
      }
      if (write === writeTfRecord) assert.equal(await contentOf(dirname(path)), await contentOf(path));
      for (const name of readdirSync(dirname(path))) {
        // An empty file is the one leftover that opens, and it holds nothing to mistake.
        const content = await contentOf(join(dirname(path), name)).catch(() => "");
        assert.ok(["", OLD, NEW].includes(content), `after step ${step}, ${name} passes for finished: ${content}`);
      }
    }
    assert.deepEqual([...outcomes], expected);
  });

  test(`when there is no more room, ${write.name} says so and keeps the old data`, async () => {
    const path = await oldData(write);
    const limited = ["-c", 'ulimit -f 3000; exec "$@"', "sh", process.execPath, script, write.name, path, 0];
    assert.equal(spawnSync("sh", limited, { encoding: "utf8" }).stdout, "io\n");
    assert.deepEqual([await contentOf(path), readdirSync(dirname(path))], [OLD, ["out"]]);
  });
}
