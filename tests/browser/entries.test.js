import assert from "node:assert/strict";
import { after, test } from "node:test";
import { open } from "tfdata-wasm";
import { openLibraryPage } from "../support/browser.js";
import { collect } from "../support/corpus.js";
import { idFile } from "../node/reading/files.js";

const { page, close } = await openLibraryPage();
after(close);

test("a seed gives the same shuffle in a browser as in Node", async () => {
  const bytes = idFile(0, 200);
  const inBrowser = await page.evaluate(async (bytes) => {
    const dataset = await (await import("tfdata-wasm")).open(Uint8Array.from(bytes));
    return Array.fromAsync(dataset.shuffle({ seed: 7 }), ({ id }) => Number(id.data[0]));
  }, Array.from(bytes));
  const inNode = await collect((await open(bytes)).shuffle({ seed: 7 }).storedElements());
  assert.deepEqual(
    inBrowser,
    inNode.map(({ index }) => index),
  );
});

test("the messages entry and a loaded schema read each other's bytes", async () => {
  const message = await page.evaluate(async () => {
    const [{ TensorSpecProto }, { loadSchema }] = await Promise.all([
      import("/dist/messages.js"),
      import("/dist/schema.js"),
    ]);
    const schema = await loadSchema(new Map([["a.proto", "message A { optional string title = 1; }"]]));
    return schema.messageType("A").decode(TensorSpecProto.encode({ name: "image" }));
  });
  assert.deepEqual(message, { title: "image" });
});
