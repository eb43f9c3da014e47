// Which schemas are accepted. The encodings and the JSON are those of Google's Python.
import assert from "node:assert/strict";
import { test } from "node:test";
import { loadSchema } from "tfdata-wasm/schema";
import { fromJson, fromText, toJson, toText } from "tfdata-wasm/text";
import { fixture } from "../../support/command.js";
import { bytesOf, nested, number } from "../reading/files.js";

const load = (text) => loadSchema(new Map([["a.proto", text]]));
const intField = (name, fieldNumber) => nested(2, nested(1, name), number(3, fieldNumber), number(4, 1), number(5, 5));
const descriptorSet = (syntax, ...members) =>
  nested(1, nested(1, "a.proto"), nested(4, nested(1, "A"), ...members), nested(12, syntax));

test("a descriptor set that uses editions is refused as a .proto file is", async () => {
  const refusal = (name) => ({
    code: "unsupported",
    message: `${name}: editions are not supported. Use proto2 or proto3 syntax`,
  });
  await assert.rejects(loadSchema(fixture("../schemas/records/editions.pb")), refusal("ed.proto"));
  await assert.rejects(load('edition = "2023";'), refusal("a.proto"));
  await assert.rejects(loadSchema(descriptorSet("proto4")), { code: "malformed", message: /^a\.proto: .*"proto4"/ });
});

test("a broken map is refused", async () => {
  const mapEntry = nested(7, number(7, 1));
  const field = nested(2, nested(1, "m"), number(3, 1), number(4, 3), number(5, 11), nested(6, ".A.MEntry"));
  const set = descriptorSet("proto3", field, nested(3, nested(1, "MEntry"), intField("key", 1), mapEntry));
  await assert.rejects(loadSchema(set), { code: "malformed", message: /^a\.proto: .*MEntry/ });
  const misused = "message A { map<int32, int32> m = 1; optional MEntry single = 2; }";
  await assert.rejects(load(misused), { code: "malformed", message: /A\.single/ });
});

test("foo_bar and foobar may share a proto3 message, which keeps proto3's rules", async () => {
  const fields = "int32 foo_bar = 1; int32 foobar = 2; repeated int32 r = 3; string s = 4; optional int32 o = 5;";
  const A = (await load(`syntax = "proto3"; message A { ${fields} }`)).messageType("A");
  const message = { fooBar: 1, foobar: 2, r: [3, 4], s: "" };
  assert.equal(Buffer.from(A.encode(message)).toString("hex"), "080110021a020304");
  assert.deepEqual(A.decode(bytesOf()), { fooBar: 0, foobar: 0, r: [], s: "" });
  assert.throws(() => A.decode(nested(4, [0xe9])), { code: "malformed" });
  assert.deepEqual(toJson(A, message), { fooBar: 1, foobar: 2, r: [3, 4] });
  assert.equal(toText(A, message), "foo_bar: 1\nfoobar: 2\nr: 3\nr: 4\n");
  assert.deepEqual(fromJson(A, toJson(A, message)), message);
  assert.deepEqual(fromText(A, toText(A, message)), message);

  const compiled = await loadSchema(descriptorSet("proto3", intField("foo_bar", 1), intField("foobar", 2)));
  assert.deepEqual(compiled.messageType("A").decode(number(2, 7)), { fooBar: 0, foobar: 7 });
});

test("the other mistakes in such a file are still found", async () => {
  const start = 'syntax = "proto3"; message A { int32 a_b = 1; int32 ab = 2; }\n';
  await assert.rejects(load(`${start}enum E { X = 1; }`), { message: /^a\.proto:2:6: .* E must be 0/ });
  await assert.rejects(load(`${start}message B { Missing m = 1; }`), { message: /^a\.proto:.*Missing/ });
});

test("the error for foo_bar with fooBar names both fields", async () => {
  const cause = 'the fields foo_bar and fooBar of A have the same JSON name, "fooBar"';
  for (const syntax of ["proto2", "proto3"]) {
    const text = `syntax = "${syntax}";\nmessage A {\noptional int32 foo_bar = 1;\noptional int32 fooBar = 2;\n}`;
    await assert.rejects(load(text), { code: "malformed", message: new RegExp(`^a\\.proto:4:16: ${cause}`) });
    const set = descriptorSet(syntax, intField("foo_bar", 1), intField("fooBar", 2));
    await assert.rejects(loadSchema(set), { code: "malformed", message: new RegExp(`^a\\.proto: ${cause}`) });
  }
});
