// A real writer that is killed just before its Nth change to the disk: node killed-writer.js WRITER PATH N
// WRITER is a function of the package, or a format of writeDataset.
import { randomBytes } from "node:crypto";
import fs from "node:fs/promises";
import * as tfdata from "tfdata-wasm";
import { arrayRecord } from "tfdata-wasm/array-record";
import { parquet } from "tfdata-wasm/parquet";

const [writer, path, fatalStep] = process.argv.slice(2);
let step = 0;

function countCalls(owner, names) {
  for (const name of names) {
    const original = owner[name];
    owner[name] = function (...args) {
      if (++step === Number(fatalStep)) process.kill(process.pid, "SIGKILL");
      return original.apply(this, args);
    };
  }
}

const handle = await fs.open(import.meta.filename);
countCalls(Object.getPrototypeOf(handle), ["write"]);
await handle.close();
countCalls(fs, ["rename", "link", "rm"]);

// Random text stays large in the formats that compress it.
const texts = Array.from({ length: 3 }, () => `new${randomBytes(1_200_000).toString("base64")}`);
const options = { format: writer, formats: [arrayRecord, parquet], overwrite: true };
const writing =
  writer in tfdata
    ? tfdata[writer](
        path,
        texts.map((text) => tfdata.tensor(text)),
        { overwrite: true },
      )
    : tfdata.writeDataset(
        path,
        texts.map((text) => ({ text })),
        options,
      );
await writing.catch(({ code }) => console.log(code));
