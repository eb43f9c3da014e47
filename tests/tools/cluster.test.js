import assert from "node:assert/strict";
import { readdirSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { writeTfRecord } from "tfdata-wasm";
import { root } from "../../scripts/shell.js";
import { COMMAND, scratchFolder } from "../support/command.js";
import { range } from "../support/numbered.js";
import { askPython } from "./python.js";

test("the Dask example writes every element once, although a worker is killed", async () => {
  const folder = scratchFolder();
  const [input, out] = [join(folder, "in"), join(folder, "out")];
  const ids = range(240_000);
  await writeTfRecord(
    input,
    ids.map((id) => ({ id: BigInt(id), text: `row ${id}`, ...(id === 7 && { rare: [1n, 2n] }) })),
    { shards: 24, compression: "gzip" },
  );
  symlinkSync(COMMAND, join(folder, "tfdata"));
  const args = [join(root, "examples/dask_to_parquet.py"), "--parts", "12", input, out];
  const written = askPython("run_cluster.py", { args, out }, { PATH: folder + delimiter + process.env.PATH });
  assert.deepEqual(written.columns, Array(12).fill(["id", "rare", "text"]));
  assert.deepEqual(
    written.ids.sort((a, b) => a - b),
    ids,
  );
  assert.deepEqual(
    readdirSync(out)
      .filter((name) => !name.startsWith("part-"))
      .sort(),
    ["_SUCCESS", "_schema.json"],
  );
});
