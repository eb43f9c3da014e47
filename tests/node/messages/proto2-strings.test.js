// proto2 does not require UTF-8. Google's Python gives such a string as bytes, and prints it with octal escapes.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { exportDataset, open, toTfRecord } from "tfdata-wasm";
import { toParquet } from "tfdata-wasm/parquet";
import { loadSchema } from "tfdata-wasm/schema";
import { fromText, toJson, toText } from "tfdata-wasm/text";
import { fixture, output } from "../../support/command.js";
import { collect } from "../../support/corpus.js";
import { bytesOf, nested } from "../reading/files.js";

const cwd = fixture("../schemas/records");
const path = join(cwd, "latin1.tfrecord");
const M = (await loadSchema(join(cwd, "p2.proto"))).messageType("M");
const latin1 = Uint8Array.of(0x63, 0x61, 0x66, 0xe9);
const load = async (text) => (await loadSchema(new Map([["a.proto", text]]))).messageType("A");

test("a string that is not UTF-8 is read as bytes, and written back unchanged", async () => {
  const messages = await collect(await open(path, { records: M }));
  assert.deepEqual(messages, [
    { id: 1, name: "a" },
    { id: 2, name: latin1 },
  ]);
  const written = await new Response(toTfRecord(messages, { records: M })).arrayBuffer();
  assert.deepEqual(Buffer.from(written), readFileSync(path));
});

test("lists, the values of maps, oneofs and extensions may hold one too", async () => {
  const A = await load(`
    message A {
      repeated string list = 1;
      map<string, string> map = 2;
      oneof choice { string member = 3; }
      extensions 4;
    }
    extend A { optional string extra = 4; }`);
  const entry = nested(2, nested(1, "k"), nested(2, latin1));
  const bytes = bytesOf(nested(1, "é"), nested(1, latin1), entry, nested(3, latin1), nested(4, latin1));
  const message = A.decode(bytes);
  assert.deepEqual(message, { list: ["é", latin1], map: { k: latin1 }, member: latin1, "[extra]": latin1 });
  assert.deepEqual(A.encode(message), bytes);
  assert.deepEqual(fromText(A, toText(A, message)), message);
  assert.throws(() => toJson(A, message), { code: "invalid-argument", field: "list[1]" });
  assert.throws(() => A.decode(nested(2, nested(1, latin1))), { code: "malformed", field: "map" });
});

test("proto3 still requires UTF-8", async () => {
  const A = await load('syntax = "proto3"; message A { string name = 1; }');
  assert.throws(() => A.decode(nested(1, latin1)), { code: "malformed", field: "name" });
  assert.throws(() => A.encode({ name: latin1 }), { code: "invalid-argument", field: "name" });
  assert.throws(() => fromText(A, 'name: "caf\\351"'), { code: "malformed" });
});

test("the text format has octal escapes for it, and still locates a mistake after it", () => {
  assert.equal(toText(M, { id: 2, name: latin1 }), 'id: 2\nname: "caf\\351"\n');
  assert.throws(() => fromText(M, 'name: "caf\\351"\nid: x'), { message: /^line 2, column 5: / });
});

test("the command prints it with a tag, and a condition can match its neighbours", async () => {
  const args = ["latin1.tfrecord", "--proto", "p2.proto", "--records", "M"];
  const lines = '{"id":1,"name":"a"}\n{"id":2,"name":{"$base64":"Y2Fm6Q=="}}\n';
  assert.equal(await output(["cat", ...args], { cwd }), lines);
  assert.equal(await output(["count", ...args, "--where", 'name == "a"'], { cwd }), "1\n");
});

test("an export that has called the field text refuses it", async () => {
  const plain = exportDataset(await open(path, { records: M }), { format: "jsonl", plain: true });
  await assert.rejects(collect(plain), { code: "unsupported", field: "name" });
  const shard = await open([path, path], { records: M, shard: { index: 0, count: 2 } });
  await assert.rejects(collect(toParquet(shard)), { code: "unsupported", field: "name" });
});
