import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { saveDataset, toTfRecord } from "tfdata-wasm";
import { root } from "../../../scripts/shell.js";
import { inMemory } from "../../support/corpus.js";
import { viewerTests } from "../../support/viewer.js";

export const viewerTest = viewerTests("chromium");

export async function tfRecordFile(rows, name = "data.tfrecord") {
  return { name, buffer: Buffer.from(await new Response(toTfRecord(rows)).arrayBuffer()) };
}

/** The files of a folder in tests/fixtures, as `folderWith` and `serveFiles` take them. */
export const tfdsFiles = (path, prefix = "") =>
  Object.fromEntries(
    Array.from(inMemory(join(root, "tests/fixtures", path)), ([name, bytes]) => [prefix + name, Buffer.from(bytes)]),
  );

export function scratchFolder(context) {
  const folder = mkdtempSync(join(tmpdir(), "tfdata-viewer-"));
  context.after(() => rmSync(folder, { recursive: true }));
  return folder;
}

export async function savedFolder(context, elements) {
  const folder = join(scratchFolder(context), "saved");
  await saveDataset(folder, elements);
  return folder;
}

export const pixelOf = (canvas, x, y) =>
  canvas.evaluate((element, [x, y]) => [...element.getContext("2d").getImageData(x, y, 1, 1).data], [x, y]);

export const widthOf = (image) => image.evaluate((element) => element.decode().then(() => element.naturalWidth));

export function encodePicture(page, format) {
  const encode = async (type) => {
    const canvas = new OffscreenCanvas(40, 20);
    canvas.getContext("2d").fillRect(0, 0, 20, 20);
    return [...new Uint8Array(await (await canvas.convertToBlob({ type })).arrayBuffer())];
  };
  return page.evaluate(encode, `image/${format}`).then(Buffer.from);
}
