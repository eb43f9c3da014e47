// In order: the module, once given, stays.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as slim from "tfdata-wasm/slim";

const { TensorSpecProto, init } = slim;
const bytes = readFileSync(new URL(import.meta.resolve("tfdata-wasm/tfdata.wasm")));
const decode = () => TensorSpecProto.decode(Uint8Array.of(0x0a, 0x01, 0x78)).name;
const EMPTY_MODULE = Uint8Array.of(0, 0x61, 0x73, 0x6d, 1, 0, 0, 0);

test("a call before init() says what is missing", () => {
  assert.throws(decode, { name: "TfDataError", code: "invalid-argument", message: /init\(\)/ });
});

test("init() refuses what is not the module", async () => {
  for (const wrong of [undefined, "tfdata.wasm", bytes.subarray(0, 1000), new Response("<html>"), EMPTY_MODULE]) {
    await assert.rejects(init(wrong), { code: "invalid-argument", message: /tfdata-wasm\/tfdata\.wasm/ });
  }
  await assert.rejects(init(new Response("", { status: 404 })), { code: "io", message: /404/ });
  await assert.rejects(init(Promise.reject(new Error("offline"))), { code: "io", message: /offline/ });
  assert.throws(decode, { message: /init\(\)/ });
});

test("a compiled module can be used at once", () => {
  init(new WebAssembly.Module(bytes));
  assert.equal(decode(), "x");
});

test("init() may be called again, with any form of the module", async () => {
  for (const form of [bytes, Uint8Array.from(bytes).buffer, new Response(bytes), WebAssembly.compile(bytes)]) {
    await init(form);
    assert.equal(decode(), "x");
  }
});

test("it opens paths, as the main entry does", async () => {
  const dataset = await slim.open(join(import.meta.dirname, "../../fixtures/datasets/tfrecord-gzip/data.tfrecord.gz"));
  assert.equal(await dataset.count(), 3000);
});

test("it exports what the main entry does, and init", async () => {
  const main = await import("tfdata-wasm");
  assert.deepEqual(Object.keys(slim), [...Object.keys(main), "init"].sort());
});
