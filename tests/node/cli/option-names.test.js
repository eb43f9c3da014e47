// The library's errors name options as data, and the command shows them as flags.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { open, writeTfRecord } from "tfdata-wasm";
import { assertFails } from "../../support/command.js";
import { folderWith } from "../../support/numbered.js";
import { example, framed, idFile, intFeature } from "../reading/files.js";

const lateStray = Buffer.concat([idFile(0, 2000), framed([Uint8Array.of(0x0a, 0x7f)])]);

test("an error from the core lists the option that it names", async (t) => {
  await assert.rejects((await open(lateStray)).summary(), { options: [{ name: "records", text: "`records`" }] });
  await assertFails(["cat", "a"], 1, /Set --records, to "bytes"/, { cwd: folderWith(t, { a: lateStray }) });
});

test("an error lists the values that it proposes", async (t) => {
  await assert.rejects(writeTfRecord(join(folderWith(t), "out"), [{ x: 0.5 }]), {
    options: [{ name: "features", key: "x", value: "float32", text: 'features: { x: "float32" }' }],
  });
});

test("a file name that looks like an option is shown as it is", async (t) => {
  const cwd = folderWith(t, { "`select` skip the damage": idFile(0, 3).subarray(0, -2) });
  await assertFails(["cat", "`select` skip the damage"], 1, /^error: `select` skip the damage: record 2/, { cwd });
});

test("a wrong declaration is blamed on the flag that gave it", async (t) => {
  const cwd = folderWith(t, { a: framed([example({ x: intFeature(1) })]), "a.jsonl": '{"x": 1}\n' });
  await assertFails(["cat", "a", "--parse", "x=float"], 2, /^error: --parse x: /, { cwd });
  await assertFails(["convert", "a.jsonl", "b.tfrecord", "--features", "x=float"], 2, /^error: --features x: /, {
    cwd,
  });
});
