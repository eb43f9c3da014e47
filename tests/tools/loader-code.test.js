// pyarrow, `datasets`, NumPy and pandas run the code that loaderCode and loaderCall write.
import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { loaderCall, loaderCode, open, writeDataset } from "tfdata-wasm";
import { arrow, parquet } from "tfdata-wasm/parquet";
import { scratchFolder } from "../support/command.js";
import { PNG } from "../support/pictures.js";
import { askPython } from "./python.js";

const [scratch, formats] = [scratchFolder(), [arrow, parquet]];
const at = (path) => join(scratch, `it's a "folder"`, path);
const cases = {};

function file(path, content) {
  mkdirSync(dirname(at(path)), { recursive: true });
  writeFileSync(at(path), content);
  return at(path);
}

async function add(name, path, field, values, split) {
  cases[name] = { code: await loaderCode(await open(path, { formats, split })), field, values };
}

const rows = await open(file("rows.csv", "x\n1\n2\n3\n"));
const IMPORTS = "import datasets, numpy, pandas, pathlib, pyarrow.parquet";
for (const [format, shards] of [["parquet"], ["parquet", 2], ["arrow"], ["npy"], ["csv"], ["jsonl"], ["huggingface"]]) {
  const [path, options] = [at(`out${shards ?? ""}.${format}`), { format, formats, shards }];
  await writeDataset(path, rows, options);
  await add(`${format} in ${shards ?? 1}`, path, "x", [1, 2, 3]);
  const code = `${IMPORTS}\ndataset = ${loaderCall(path, options)}${format === "huggingface" ? '["train"]' : ""}`;
  cases[`the call for ${format} in ${shards ?? 1}`] = { code, field: "x", values: [1, 2, 3] };
}
await writeDataset(at("hub"), rows.split({ train: 2, val: 1 }), { format: "huggingface", formats });
await add("a split of Hugging Face", at("hub"), "x", [3], "val");
await add("the data folder of Hugging Face", at("hub/data"), "x", [3], "val");
await writeDataset(at("spark/year=2024/a.parquet"), rows, { format: "parquet", formats });
await add("a column from the names of folders", at("spark"), "year", [2024, 2024, 2024]);

const spreadsheet = file("excel.csv", "\ufeffsep=;\r\nzip;price\r\n01234;1,5\r\nNA;2,25\r\n");
await add("text that looks like numbers", spreadsheet, "zip", ["01234", "NA"]);
await add("decimal commas", spreadsheet, "price", [1.5, 2.25]);
await add("gzipped JSON lines", file("a.jsonl.gz", gzipSync('{"x":[1]}\n\n{"x":[]}\n')), "x", [[1], []]);

for (const name of ["train/bus/1", "train/car/1", "train/train/1", "test/bus/1"]) file(`photos/${name}.png`, PNG);
await add("pictures with a class that is called train", at("photos"), "label", [0, 1, 2], "train");

const request = Object.entries(cases).map(([name, { code, field }]) => [name, [code, field]]);
const found = askPython("run_loader_code.py", Object.fromEntries(request), {
  HF_HUB_OFFLINE: "1",
  HF_DATASETS_OFFLINE: "1",
  HF_HOME: join(scratch, "cache"),
});
for (const [name, { values }] of Object.entries(cases)) test(name, () => assert.deepEqual(found[name], values));
