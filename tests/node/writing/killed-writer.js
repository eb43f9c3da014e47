// A real writer that is killed just before its Nth change to the disk: node killed-writer.js WRITER PATH N
import fs from "node:fs/promises";
import * as tfdata from "tfdata-wasm";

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

const elements = new Array(3).fill(tfdata.tensor("new".repeat(400_000)));
await tfdata[writer](path, elements, { overwrite: true }).catch(({ code }) => console.log(code));
