import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { saveDataset, toTfRecord } from "tfdata-wasm";
import { viewerTests } from "../../support/viewer.js";

export const browserName = process.env.VIEWER_BROWSER ?? "chromium";
export const viewerTest = viewerTests(browserName);

export async function tfRecordFile(rows, name = "data.tfrecord") {
  return { name, buffer: Buffer.from(await new Response(toTfRecord(rows)).arrayBuffer()) };
}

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
