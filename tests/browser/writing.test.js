/* global folderNamed, read, codeOf */
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { openLibraryPage } from "../support/browser.js";
import { examplesOf } from "../support/examples.js";

const { page, close } = await openLibraryPage();
after(close);

await page.evaluate(async () => {
  const { open, toPlain } = await import("tfdata-wasm");
  const root = await navigator.storage.getDirectory();
  globalThis.folderNamed = (name) => root.getDirectoryHandle(name, { create: true });
  globalThis.read = async (source) => (await Array.fromAsync(await open(source))).map((element) => toPlain(element));
  globalThis.codeOf = (writing) =>
    writing.then(
      () => "written",
      ({ code }) => code,
    );
});

test("the manual's recipe writes to the origin's private file system", async () => {
  const { code } = examplesOf("docs/javascript.md").find(({ heading }) => heading === "From a page");
  const showDirectoryPicker = 'const showDirectoryPicker = () => folderNamed("recipe");';
  const elements = await page.evaluate(`(async () => { ${showDirectoryPicker} ${code}; return read(folder); })()`);
  assert.deepEqual(elements, [{ box: [0.25, 0.5], label: "cat" }]);
});

test("a directory is replaced only when told to, only on success, and by its own content too", async () => {
  const steps = await page.evaluate(async () => {
    const { open, saveDataset, tensor } = await import("tfdata-wasm");
    const folder = await folderNamed("dataset");
    const state = async (writing) => [
      await codeOf(writing),
      await read(folder),
      (await Array.fromAsync(folder.keys())).length,
    ];
    const failing = [...new Array(3000).fill(tensor("new")), 5];
    return [
      await state(saveDataset(folder, [tensor(1), tensor(2), tensor(3)], { shards: 2, compression: "gzip" })),
      await state(saveDataset(folder, [tensor(4)])),
      await state(saveDataset(folder, failing, { overwrite: true })),
      await state(saveDataset(folder, await open(folder), { overwrite: true, compression: "snappy" })),
      await state(saveDataset(await navigator.storage.getDirectory(), [tensor(4)], { overwrite: true })),
    ];
  });
  const codes = ["written", "exists", "invalid-argument", "written", "exists"];
  assert.deepEqual(
    steps,
    codes.map((code) => [code, [1, 2, 3], 3]),
  );
});

test("so is a file", async () => {
  const steps = await page.evaluate(async () => {
    const { open, writeTfRecord } = await import("tfdata-wasm");
    const file = await (await folderNamed("files")).getFileHandle("rows.tfrecord", { create: true });
    const state = async (writing) => [await codeOf(writing), await read(file)];
    return [
      await state(writeTfRecord(file, [{ word: "old" }])),
      await state(writeTfRecord(file, [{ word: "new" }])),
      await state(writeTfRecord(file, [...new Array(3000).fill({ word: "new" }), 5], { overwrite: true })),
      await state(writeTfRecord(file, await open(file), { overwrite: true, compression: "zlib" })),
    ];
  });
  const codes = ["written", "exists", "invalid-argument", "written"];
  assert.deepEqual(
    steps,
    codes.map((code) => [code, [{ word: ["old"] }]]),
  );
});
