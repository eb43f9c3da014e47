import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { loadSchema } from "tfdata-wasm/schema";
import { nested, number } from "../reading/files.js";

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");

// The package does not show its memory, so it is taken from the instance as that is made.
let memory;
WebAssembly.Instance = class extends WebAssembly.Instance {
  constructor(...args) {
    super(...args);
    ({ memory } = this.exports);
  }
};

const load = (text) => loadSchema(new Map([["a.proto", text]]));

/** A finalizer runs in a task of its own, some time after the collection. */
async function runFinalizers() {
  for (let round = 0; round < 3; round++) {
    await setImmediate();
    collectGarbage();
  }
}

/** Each schema has 200 kB of names, and from one to three types. */
async function loadAndDrop(first, end) {
  for (let id = first; id < end; id++) {
    const messages = Array.from({ length: 1 + (id % 3) }, (_, index) => `message M${id}_${index} {}`);
    const name = `f${id}`.padEnd(200_000, "x");
    const schema = await load(`message A { optional int32 ${name} = 1; } ${messages.join(" ")}`);
    assert.deepEqual(schema.messageType("A").decode(number(1, id)), { [name]: id });
    await runFinalizers();
  }
}

test("a schema is freed once nothing refers to it, and no sooner", async () => {
  const text = "message Outer { optional Inner inner = 1; } message Inner { optional int32 id = 1; }";
  const { decode } = (await load(`package a; ${text}`)).messageType("Outer");
  const { encode } = (await load(`package b; ${text}`)).messageType("Outer");
  const { guessMessageTypes } = await load(`package c; ${text}`);
  await load("enum OnlyAnEnum { A = 0; }");
  const dropped = new WeakRef((await load(`package d; ${text}`)).messageType("Outer").descriptor);

  await loadAndDrop(0, 10);
  const before = memory.buffer.byteLength;
  await loadAndDrop(10, 50);
  const growth = memory.buffer.byteLength - before;
  assert.ok(growth < 2_000_000, `the memory grew by ${growth} bytes`);
  assert.equal(dropped.deref(), undefined);

  const bytes = nested(1, number(1, 5));
  assert.deepEqual(decode(bytes), { inner: { id: 5 } });
  assert.deepEqual(encode({ inner: { id: 5 } }), bytes);
  assert.equal(guessMessageTypes(bytes)[0].typeName, "c.Outer");
  assert.deepEqual((await load(`package d; ${text}`)).messageType("Outer").decode(bytes), { inner: { id: 5 } });
});
