import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../../../scripts/shell.js";
import { listen, serveFolder } from "../../support/browser.js";
import { datasetCase } from "../../support/corpus.js";
import { checkCase, sees } from "../../support/viewer.js";
import { tfRecordFile, viewerTest } from "./shared.js";

viewerTest("opens each kind of dataset from a picked file or folder", async (viewer) => {
  const names = ["save-nested", "save-no-elements", "snapshot-auto", "distributed-gzip-nested", "distributed-error"];
  for (const name of [...names, "tfrecord-sequence-example", "element-mixed"])
    await checkCase(viewer, datasetCase(name));
});

viewerTest("opens a real folder dropped on the page, and then a file dropped on that", async (viewer) => {
  const session = await viewer.page.context().newCDPSession(viewer.page);
  for (const { path, kind, count } of [datasetCase("save-three-shards"), datasetCase("tfrecord-gzip")]) {
    const drag = { x: 5, y: 300, data: { items: [], files: [path], dragOperationsMask: 1 } };
    await session.send("Input.dispatchDragEvent", { type: "dragEnter", ...drag });
    await viewer.page.getByText("Drop to open").waitFor();
    await session.send("Input.dispatchDragEvent", { type: "drop", ...drag });
    await sees(viewer.fact("Kind"), kind);
    await sees(viewer.fact("Elements"), count.toLocaleString("en-US"));
  }
});

viewerTest("joins picked shards in the order of their names", async (viewer) => {
  const shards = await Promise.all([1n, 0n].map((id) => tfRecordFile([{ id }], `train-0000${id}-of-00002`)));
  await viewer.page.getByLabel("Open files").setInputFiles(shards.map((shard) => ({ ...shard, mimeType: "" })));
  assert.deepEqual([await viewer.cells(0), await viewer.cells(1)], [["0"], ["1"]]);
});

viewerTest("shows the spec, the files and the warnings", async (viewer) => {
  await viewer.sample("Ragged text");
  await sees(viewer.about, /words ragged string \[\?, \?\].*00000000\.snapshot \d/);
  await viewer.open(datasetCase("save-twice").path);
  await sees(viewer.page.getByRole("status"), /run/);
});

viewerTest("reads records as another kind when told to", async (viewer) => {
  await viewer.open(await tfRecordFile([{ label: 3n }]));
  await sees(viewer.about, /label int64 \[1\]/);
  await viewer.page.getByLabel("Read records as").selectOption("bytes");
  await sees(viewer.row(0), /label/);
  await viewer.inspect(0);
  await viewer.button("Inspect as a message").first().click();
  await sees(viewer.page.getByRole("dialog"), /label.*\[3\]/);
});

viewerTest("opens a URL on another site, and says why one will not open", async (viewer, context) => {
  const { path, entry, count } = datasetCase("tfrecord-example");
  const allowing = await serveFolder(join(path, ".."), { headers: { "access-control-allow-origin": "*" } });
  const refusing = await listen((_, response) => response.end(readFileSync(path)));
  context.after(() => Promise.all([allowing.close(), refusing.close()]));
  const give = async (url) => {
    await viewer.page.getByLabel("From a URL").fill((viewer.givenUrl = url));
    await viewer.button("Open URL").click();
  };
  await give("train.tfrecord");
  await sees(viewer.alert, /must start with https/);
  await give(`${viewer.site}missing`);
  await sees(viewer.alert, /404/);
  await give(refusing.url + entry);
  await sees(viewer.alert, /CORS/);
  await give(allowing.url + entry);
  await sees(viewer.fact("Elements"), count.toLocaleString("en-US"));
});

viewerTest("takes hex and base64 as people paste them", async (viewer) => {
  const hex = ["0a01781804", "0A 01 78\n18 04\n", "0x0a, 0x01, 0x78, 0x18, 0x04", "0a:01:78:18:04"];
  const literals = [String.raw`b'\x0a\x01\x78\x18\x04'`, String.raw`b'\n\x01x\x18\x04'`];
  for (const text of [...hex, ...literals, "CgF4GAQ=", ' "CgF4GAQ" ']) {
    await viewer.paste(text);
    assert.equal((await viewer.download(viewer.button("Download bytes"))).bytes.toString("hex"), hex[0], text);
    await viewer.button("Close file").click();
  }
  await viewer.paste("0a 01 7");
  await sees(viewer.alert, /a digit missing/);
  await viewer.paste("what is this?");
  await sees(viewer.alert, /neither hex nor base64/);
});

viewerTest("names a wrong file, and stays ready for the next", async (viewer) => {
  const pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n";
  await viewer.open({ name: "train.tfrecord", buffer: Buffer.from(pointer) });
  await sees(viewer.alert, /Could not open train\.tfrecord.*unknown-format.*Git LFS/);
  await viewer.open({ name: "saved_model.pb", buffer: Buffer.from("0801120b0a09220573657276652a00", "hex") });
  await sees(viewer.alert, /SavedModel/);
  await checkCase(viewer, datasetCase("save-range"));
});

viewerTest("reads a file of no known format as damaged records when told to", async (viewer) => {
  const { buffer } = await tfRecordFile([{ id: 5n }]);
  await viewer.open({ name: "data", buffer: Buffer.concat([Buffer.alloc(8 << 20, 0xee), buffer]) });
  await viewer.page.getByLabel("Search it for intact records").selectOption("none");
  assert.deepEqual(await viewer.cells(0), ["5"]);
});

viewerTest("opens what tfdata view serves", async (viewer, context) => {
  for (const { path, count } of [datasetCase("save-three-shards"), datasetCase("tfrecord-gzip")]) {
    const command = spawn(process.execPath, [join(root, "dist/cli.js"), "view", path, "--port", "0", "--no-open"]);
    context.after(() => command.kill());
    const [url] = /http\S+/.exec(await once(command.stdout, "data"));
    viewer.site = new URL("/", url).href;
    await viewer.page.goto(url);
    await sees(viewer.fact("Elements"), count.toLocaleString("en-US"));
    await viewer.row(0).waitFor();
  }
});

viewerTest("follows no manifest to another site", async (viewer, context) => {
  const other = await listen((_, response) => response.end());
  context.after(other.close);
  const manifest = { name: "data", files: [{ path: "data", url: `${other.url}data` }] };
  await viewer.page.route("**/elsewhere.json", (route) => route.fulfill({ json: manifest }));
  for (const address of [`${other.url}manifest.json`, "elsewhere.json"]) {
    await viewer.page.goto(`${viewer.site}dist/viewer/?manifest=${address}`);
    await sees(viewer.alert, /must be on this site/);
  }
});
