// An export of more files than a ZIP archive without ZIP64 can list.
import assert from "node:assert/strict";
import { encode } from "fast-png";
import { unzipSync } from "fflate";
import { toTfRecord } from "tfdata-wasm";
import { viewerTests } from "../support/viewer.js";

const PICTURES = 70_000;

viewerTests("chromium")("exports 70,000 pictures as ZIP64", async (viewer) => {
  const image = encode({ width: 1, height: 1, channels: 1, data: Uint8Array.of(200) });
  const record = Buffer.from(await new Response(toTfRecord([{ image }])).arrayBuffer());
  await viewer.open({ name: "data", buffer: Buffer.concat(Array(PICTURES).fill(record)) });
  await viewer.row(0).getByRole("img").waitFor();
  await viewer.tab("Export");
  viewer.page.setDefaultTimeout(300_000);
  const files = unzipSync((await viewer.download(viewer.button("Download pictures"))).bytes);
  assert.equal(Object.keys(files).length, PICTURES + 1);
  assert.deepEqual(Buffer.from(files["00069999.png"]), Buffer.from(image));
});
