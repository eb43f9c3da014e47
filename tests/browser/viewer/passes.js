import assert from "node:assert/strict";
import { readdirSync, statSync, truncateSync } from "node:fs";
import { execFileSync } from "node:child_process";
import { dirname, join } from "node:path";
import { unzipSync } from "fflate";
import { open, tensor, toPlain } from "tfdata-wasm";
import { collect, datasetCase } from "../../support/corpus.js";
import { sees } from "../../support/viewer.js";
import { savedFolder, tfRecordFile, viewerTest } from "./shared.js";

const plainElements = async (source) => (await collect(await open(source))).map((element) => toPlain(element));

viewerTest("verifies a valid file", async (viewer) => {
  const { path, count } = datasetCase("save-gzip");
  await viewer.open(path);
  await viewer.tab("Verify");
  await sees(viewer.page.getByRole("status"), new RegExp(`No problems found.* ${count} elements intact`));
});

viewerTest("shows damage beside what is intact, places it, and offers a repaired copy", async (viewer) => {
  const file = await tfRecordFile(["aaaa", "bbbb", "cccc", "dddd"].map((text) => Buffer.from(text)));
  // Each record takes 20 bytes, and its data starts at the thirteenth.
  file.buffer[20 + 12] ^= 1;
  await viewer.open({ ...file, buffer: file.buffer.subarray(0, -5) });
  await sees(viewer.alert, /damaged.*checksum/);
  assert.deepEqual([await viewer.cells(0), await viewer.cells(1)], [["aaaa"], ["cccc"]]);

  await viewer.tab("Verify");
  const problems = viewer.page.getByRole("list", { name: "Problems" }).getByRole("listitem");
  await sees(problems.first(), /^checksum .*data\.tfrecord · record 1 · offset 20$/);
  await sees(problems.last(), /^truncated .*record 3 · offset 60$/);
  const { name, bytes } = await viewer.download(viewer.button("Download a repaired copy"));
  assert.deepEqual([name, await plainElements(bytes)], ["data-repaired.tfrecord", ["aaaa", "cccc"]]);
});

viewerTest("leaves out of a repaired copy a record that is intact but is not an Example", async (viewer) => {
  const examples = await tfRecordFile(Array.from({ length: 3000 }, (_, id) => ({ id: BigInt(id) })));
  const stray = await tfRecordFile([Uint8Array.of(0x0a, 0x7f)]);
  await viewer.open({ name: "data", buffer: Buffer.concat([examples.buffer, stray.buffer]) });
  await viewer.tab("Verify");
  await sees(viewer.page.getByRole("listitem"), /record 3,000/);
  await sees(viewer.page.getByRole("status"), /intact, but are not of the chosen kind.*/);
  assert.doesNotMatch(await viewer.page.getByRole("main").textContent(), /damaged|`records`/);
  const { bytes } = await viewer.download(viewer.button("Download a copy without them"));
  assert.ok(bytes.equals(examples.buffer));
});

viewerTest("keeps in a repaired copy the intact records of another kind", async (viewer) => {
  const plain = await tfRecordFile(Array.from({ length: 2000 }, (_, id) => ({ id: BigInt(id) })));
  const lists = await tfRecordFile(Array(1000).fill({ context: { id: 1n }, featureLists: { steps: [[1n]] } }));
  const buffer = Buffer.concat([plain.buffer, lists.buffer]);
  buffer[12] ^= 1;
  await viewer.open({ name: "data", buffer });
  const { bytes } = await viewer.download(viewer.button("Download a repaired copy"));
  assert.ok(bytes.equals(buffer.subarray(buffer.readUInt32LE(0) + 16)));
});

viewerTest("says so if a repair can save nothing", async (viewer) => {
  const file = await tfRecordFile([{ id: 1n }]);
  await viewer.open({ ...file, buffer: file.buffer.subarray(0, -5) });
  await viewer.button("Download a repaired copy").click();
  await sees(viewer.alert, /Nothing could be saved/);
});

viewerTest("repairs a saved dataset into a ZIP", async (viewer, context) => {
  const folder = await savedFolder(
    context,
    [1n, 2n, 3n].map((id) => ({ id: tensor(id) })),
  );
  const shard = join(
    folder,
    readdirSync(folder, { recursive: true }).find((path) => path.endsWith(".snapshot")),
  );
  truncateSync(shard, statSync(shard).size - 3);
  await viewer.open(folder);
  const { bytes } = await viewer.download(viewer.button("Download a repaired copy"));
  assert.deepEqual(await plainElements(new Map(Object.entries(unzipSync(bytes)))), [{ id: 1n }, { id: 2n }]);
});

viewerTest("exports JSON lines, and CSV in which a formula stays text", async (viewer) => {
  await viewer.open(await tfRecordFile([{ id: 2n ** 60n, note: "=1+1" }]));
  await viewer.tab("Export");
  const jsonl = await viewer.download(viewer.button("Download JSON lines"));
  assert.deepEqual([jsonl.name, String(jsonl.bytes)], ["data.jsonl", '{"id":[1152921504606846976],"note":["=1+1"]}\n']);
  const csv = await viewer.download(viewer.button("Download CSV"));
  assert.match(String(csv.bytes), /id,note\r?\n1152921504606846976,"?'=1\+1/);
});

viewerTest("gives Python to copy, and JavaScript that runs", async (viewer, context) => {
  const folder = await savedFolder(context, [tensor(41n)]);
  await viewer.open(folder);
  await viewer.page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await viewer.tab("Code");
  const copied = async (language) => {
    await viewer.button(`Copy ${language}`).click();
    await sees(viewer.button(`Copy ${language}`), "Copied");
    return viewer.page.evaluate(() => navigator.clipboard.readText());
  };
  assert.match(await copied("Python"), /tf\.data\.Dataset\.load\(\s*"saved"/);
  const code = (await copied("JavaScript")).replace("tfdata-wasm", import.meta.resolve("tfdata-wasm"));
  const printed = execFileSync(process.execPath, ["--input-type=module", "-e", code], { cwd: dirname(folder) });
  assert.match(String(printed), /41n/);
});

viewerTest("opens JSON lines, and exports them in the library's other formats", async (viewer) => {
  await viewer.open({ name: "rows.jsonl", buffer: Buffer.from('{"id":1,"x":0.5}\n{"id":2,"x":1.5}\n') });
  assert.deepEqual(await viewer.cells(1), ["2", "1.5"]);
  await viewer.tab("Export");
  const download = (title) => viewer.download(viewer.button(`Download ${title}`));
  const records = await download("TFRecord");
  assert.deepEqual([records.name, (await plainElements(records.bytes))[1]], ["rows.tfrecord", { id: [2n], x: [1.5] }]);
  const saved = new Map(Object.entries(unzipSync((await download("saved dataset")).bytes)));
  assert.deepEqual((await plainElements(saved))[0], { id: [1n], x: [0.5] });
  assert.deepEqual(Object.keys(unzipSync((await download("NumPy")).bytes)), ["id.npy", "x.npy"]);
  assert.equal((await download("Arrow")).name, "rows.arrow");
});
