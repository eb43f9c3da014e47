import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { detectContent, flattenMessage, open } from "tfdata-wasm";

const fixture = (path) => new URL(`../../fixtures/${path}`, import.meta.url);

test("media lists what features.json declares, under the names that the dataset gives", async () => {
  const boxes = await open(fixture("conversions/boxes-xywh"), { split: "train", rename: { image: "photo" } });
  assert.deepEqual(boxes.slice(0, 1).media, [
    { path: ["bbox"], kind: "boxes", boxFormat: "XYWH" },
    { path: ["photo"], kind: "image", channels: 3 },
  ]);
  assert.deepEqual((await open(fixture("tfds/media/media/1.0.0"), { split: "train" })).media, [
    { path: ["file"], kind: "audio" },
    { path: ["samples"], kind: "audio", sampleRate: 16000 },
    { path: ["stereo"], kind: "audio", sampleRate: 8000 },
    { path: ["video"], kind: "image", channels: 3 },
  ]);
});

test("an MP3 file is detected with or without a tag, and one frame's header is not enough", () => {
  const mp3 = readFileSync(fixture("sounds/tone.mp3"));
  assert.equal(detectContent(mp3), "mp3");
  assert.equal(detectContent(Buffer.concat([Buffer.from("ID3\x04\0\0\0\0\0\0"), mp3])), "mp3");
  assert.equal(detectContent(Buffer.concat([mp3.subarray(0, 4), Buffer.alloc(2000)])), "binary");
});

test("flattenMessage reports the item that each value comes from", () => {
  const found = [];
  const message = { id: 1, items: [{}, { name: "b", tags: [7, 8] }] };
  flattenMessage(message, undefined, undefined, (path, indexes) => found.push([path, ...indexes]));
  assert.deepEqual(found, [["id"], ["items.name", 1], ["items.tags", 1, 0], ["items.tags", 1, 1]]);
});
