import assert from "node:assert/strict";
import { test } from "node:test";
import { exportDataset, open } from "tfdata-wasm";

const FILLER = "x".repeat(200);
const FILES = {
  csv: `id,text\n${`1,${FILLER}\n`.repeat(50_000)}total,end\n`,
  jsonl: `${`{"id":1,"text":"${FILLER}"}\n`.repeat(50_000)}{"id":"total","text":"end"}\n`,
};

for (const [kind, text] of Object.entries(FILES)) {
  test(`the first rows of large ${kind} are printed without reading it all`, async () => {
    let bytesRead = 0;
    const onProgress = ({ bytes }) => (bytesRead = Math.max(bytesRead, bytes));
    const dataset = await open(Buffer.from(text), { kind, onProgress });
    const printed = (slice) => new Response(exportDataset(slice)).json();
    assert.deepEqual(await printed(dataset.slice(0, 1)), { id: 1, text: FILLER });
    assert.ok(bytesRead > 0 && bytesRead < 2_000_000, `${bytesRead}`);
    assert.deepEqual(await printed(dataset.slice(-1)), { id: "total", text: "end" });
  });
}
