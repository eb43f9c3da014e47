// Decoding with a schema that is loaded at run time.
import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import protobuf from "protobufjs";
import { timeOf } from "./messages.js";

const SCHEMA = `
  syntax = "proto2";
  message Box { optional double x = 1; optional double y = 2; optional string name = 3; optional int64 id = 4; }
  message Frame { optional int64 time = 1; repeated Box boxes = 2; optional bytes image = 3; repeated float ranges = 4 [packed = true]; }`;

const box = (/** @type {number} */ id) => ({ x: id / 3, y: 2.5, name: "pedestrian", id });
const SAMPLES = [
  { time: 1700000000000, boxes: [box(1), box(2)] },
  {
    time: 1,
    boxes: [box(1)],
    image: new Uint8Array(600_000),
    ranges: Array.from({ length: 100_000 }, (_, index) => index / 8),
  },
];

/**
 * Both give plain objects that own their bytes.
 * @param {unknown} _
 * @param {string} entry The path of `tfdata-wasm/schema`.
 */
export async function decoding(_, entry) {
  const { loadSchema } = await import(pathToFileURL(entry).href);
  const ours = (await loadSchema(new Map([["frame.proto", SCHEMA]]))).messageType("Frame");
  const theirs = protobuf.parse(SCHEMA).root.lookupType("Frame");
  return SAMPLES.map((sample) => {
    const bytes = ours.encode(sample);
    function withProtobufJs() {
      const message = theirs.toObject(theirs.decode(bytes));
      message.image &&= message.image.slice();
      return message;
    }
    assert.deepEqual(withProtobufJs().ranges ?? [], ours.decode(bytes).ranges);
    return { size: bytes.length, ours: timeOf(() => ours.decode(bytes)), theirs: timeOf(withProtobufJs) };
  });
}
