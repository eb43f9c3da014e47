// What the tests of edits share.
import { open, toPlain } from "tfdata-wasm";
import { loadSchema } from "tfdata-wasm/schema";
import { fixture } from "../../support/command.js";
import { collect } from "../../support/corpus.js";
import { framed } from "../reading/files.js";

export const RLDS = fixture("../selecting/rlds");
export const tfdsPath = (name) => fixture(`../tfds/${name}`);
export const openTfds = (name, options) => open(tfdsPath(name), { split: "train", ...options });

export const linesOf = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");
export const openLines = (rows, options) => open(Buffer.from(linesOf(rows)), { kind: "jsonl", ...options });

export const plainOf = async (dataset) =>
  (await collect(dataset)).map((element) => toPlain(element, { int64: "number" }));
export const recordsOf = async (dataset) => (await collect(dataset.storedElements())).map(({ records }) => records[0]);

const PROTO = `syntax = "proto3";
  enum Side { FRONT = 0; BACK = 1; }
  message Camera { string name = 1; Side side = 2; repeated int32 size = 3; }
  message Frame { int64 id = 1; repeated Camera cameras = 2; map<string, int32> tags = 3; }`;
export const Frame = (await loadSchema(new Map([["frame.proto", PROTO]]))).messageType("Frame");
export const FRAMES = [
  {
    id: 7n,
    cameras: [
      { name: "a", side: "FRONT", size: [4, 3] },
      { name: "b", side: "BACK", size: [] },
    ],
    tags: { x: 1 },
  },
  { id: 8n, cameras: [], tags: {} },
  { id: 9n, cameras: [{ name: "a", side: "BACK", size: [3] }], tags: { x: 2, y: 1 } },
];
export const openFrames = (options) =>
  open(framed(FRAMES.map((frame) => Frame.encode(frame))), { records: Frame, ...options });
