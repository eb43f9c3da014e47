import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { loadSchema } from "tfdata-wasm/schema";
import { fromJson, fromText, toJson, toText } from "tfdata-wasm/text";
import { fixture } from "../support/command.js";
import { askPython } from "./python.js";

const request = { protos: fixture("../schemas"), count: 500 };
const { descriptorSet, messages } = askPython("random_messages.py", request);

function untag(_, value) {
  if (value.$bigint) return BigInt(value.$bigint);
  if (value.$number) return Number(value.$number);
  return value.$bytes ? Uint8Array.from(value.$bytes) : value;
}

const SCHEMAS = {
  ".proto files": () => loadSchema(join(request.protos, "cars/frame.proto"), { includes: [request.protos] }),
  "protoc's descriptor set": () => loadSchema(Buffer.from(descriptorSet, "hex")),
};

for (const [source, load] of Object.entries(SCHEMAS)) {
  test(`a type from ${source} agrees with Google's protobuf on random messages`, async () => {
    const Frame = (await load()).messageType("cars.Frame");
    const answers = messages.map(({ bytes, text, json, plain }) => {
      const expected = JSON.parse(JSON.stringify(plain), untag);
      assert.deepEqual(Frame.decode(Buffer.from(bytes, "hex")), expected);
      assert.deepEqual(fromText(Frame, text), expected);
      assert.deepEqual(fromJson(Frame, json), expected);
      return {
        bytes: Buffer.from(Frame.encode(expected)).toString("hex"),
        text: toText(Frame, expected),
        json: toJson(Frame, expected),
      };
    });
    assert.deepEqual(askPython("random_messages.py", { ...request, answers }), []);
  });
}
