// tests/tools compares loaded types with Google's protobuf, on its conformance suite and on random messages.
import assert from "node:assert/strict";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import protobuf from "protobufjs";
import * as main from "tfdata-wasm";
import * as messages from "tfdata-wasm/messages";
import { toParquet } from "tfdata-wasm/parquet";
import { loadSchema } from "tfdata-wasm/schema";
import { fromText, toText } from "tfdata-wasm/text";
import { assertFails, fixture, jsonLines, output, scratchFolder, tfdata } from "../../support/command.js";
import { collect } from "../../support/corpus.js";
import { bytesOf, framed, nested, number } from "../reading/files.js";

const { open, TfDataError } = main;
const protos = fixture("../schemas");
const framePath = join(protos, "cars/frame.proto");
const schema = await loadSchema(framePath, { includes: [protos] });
const Frame = schema.messageType("cars.Frame");
const load = (text) => loadSchema(new Map([["a.proto", text]]));
const frames = [1, 2, 3].map((time) => bytesOf(number(1, time), nested(4, nested(1, `camera ${time}`))));

test("a loaded type has the members of a built-in one, and leaves unset fields out", () => {
  assert.deepEqual(Object.keys(Frame), Object.keys(main.Example));
  const { timestampMicros, cameras, ...others } = Frame.decode(frames[0]);
  assert.deepEqual([timestampMicros, cameras], [1n, [{ name: "camera 1", attached: [] }]]);
  assert.deepEqual(
    ["weather", "exposure", "pose", "vehicle"].filter((name) => name in others),
    [],
  );
  assert.deepEqual(Frame.encode(fromText(Frame, toText(Frame, Frame.decode(frames[0])))), frames[0]);
  assert.throws(() => Frame.encode({ cameras: [{ nmae: "" }] }), {
    code: "invalid-argument",
    field: "cameras[0].nmae",
  });
});

test("unknown fields are kept at every level", () => {
  const bytes = bytesOf(nested(4, number(77, 1)), number(99, 2));
  assert.deepEqual(Frame.decode(bytes).cameras[0].$unknown, number(77, 1));
  assert.deepEqual(Frame.encode(Frame.decode(bytes)), bytes);
});

test("TensorFlow's messages can be imported without being supplied", async () => {
  const text =
    'syntax = "proto3"; import "tensorflow/core/example/example.proto"; message A { tensorflow.Example e = 1; }';
  const example = { features: { feature: { a: { int64List: { value: [1n] } } } } };
  const A = (await load(text)).messageType("A");
  assert.deepEqual(A.decode(nested(1, main.Example.encode(example))), { e: example });
});

test("errors in a schema give the place and the remedy", async () => {
  await assert.rejects(load('syntax = "proto3";\nmessage A {\n  int32 a = ;\n}'), { message: /^a\.proto:3:13: / });
  await assert.rejects(load("message A {\n  optional B b = 1;\n}"), { message: /^a\.proto:2:12: .*B/ });
  await assert.rejects(loadSchema(framePath), {
    reason: "missing-import",
    message: /common\/geometry\.proto.*includes/,
  });
  assert.throws(() => schema.messageType("cars.Farme"), { message: /Did you mean cars\.Frame/ });
});

test("the limits on nesting hold for a schema and for its messages", async () => {
  await assert.rejects(load("message A {".repeat(50_000)), { code: "limit" });
  const Camera = schema.messageType("Camera");
  const deep = (levels) => (levels === 0 ? bytesOf() : nested(3, deep(levels - 1)));
  assert.deepEqual(Camera.encode(Camera.decode(deep(100))), deep(100));
  assert.throws(() => Camera.decode(deep(101)), { code: "limit" });
});

test("records are read, filtered, summarised and written as a loaded type", async () => {
  const dataset = await open(framed(frames), { records: Frame });
  const late = dataset.filter('timestampMicros > 1 && contains(cameras.name, "3")');
  assert.deepEqual(await collect(late), [Frame.decode(frames[2])]);
  assert.equal((await dataset.summary()).fields.find(({ path }) => path === "timestampMicros").mean, 2);
  const written = main.toTfRecord(await collect(dataset), { records: Frame });
  assert.deepEqual(new Uint8Array(await new Response(written).arrayBuffer()), framed(frames));
});

test("a condition may name a field that no record sets", async () => {
  const dataset = await open(framed(frames), { records: Frame });
  assert.equal(await dataset.filter("region.x > 0").count(), 0);
  await assert.rejects(dataset.filter("region.z > 0").count(), { reason: "unknown-field" });
});

test("the Parquet columns of a shard follow from the type alone", async () => {
  const shardOf = (record) => open(framed([record]), { records: Frame, shard: { index: 0, count: 2 } });
  await assert.rejects(collect(toParquet(await shardOf(nested(4, nested(3))))), { field: "cameras.attached" });
  const withUnknown = await shardOf(bytesOf(frames[0], number(99, 1)));
  await assert.rejects(collect(toParquet(withUnknown)), { field: "$unknown", message: /no first pass/ });
});

test("NumPy's arrays keep the unknown fields of messages", async () => {
  const [folder, extended] = [join(scratchFolder(), "arrays"), bytesOf(frames[0], number(99, 1))];
  const write = async (records) =>
    main.writeDataset(folder, await open(framed(records), { records: Frame }), { format: "npy" });
  await assert.rejects(write([extended, frames[1]]), { field: "$unknown", record: 1 });
  await write([extended]);
  const array = readFileSync(
    join(
      folder,
      readdirSync(folder).find((name) => /unknown\.npy$/.test(name)),
    ),
  );
  assert.deepEqual([...array.subarray(-3)], [...number(99, 1)]);
});

test("Parquet refuses types that expand without bound", async () => {
  const names = [..."ABCDEFGHIJKLMNOP"];
  const fields = names.map((name, at) => `optional ${name} f${at} = ${at + 1};`).join(" ");
  const A = (await load(names.map((name) => `message ${name} { ${fields} }`).join("\n"))).messageType("A");
  await assert.rejects(collect(toParquet(await open(framed([[]]), { records: A }))), { code: "limit" });
});

test("a record of another type gives its number, or a warning", async () => {
  await assert.rejects(collect(await open(framed([frames[0], [0x22, 9, 1]]), { records: Frame })), {
    code: "malformed",
    record: 1,
  });
  const dataset = await open(framed([nested(50, "something else")]), { records: Frame });
  await collect(dataset);
  assert.equal(dataset.warningDetails[0].reason, "unlikely-type");
});

test("records takes a decoder from another library", async () => {
  const type = protobuf.parse("message A { optional int32 time = 1; }").root.lookupType("A");
  const dataset = await open(framed(frames), { records: { typeName: "A", decode: (bytes) => type.decode(bytes) } });
  assert.deepEqual(
    (await collect(dataset)).map(({ time }) => time),
    [1, 2, 3],
  );
});

test("the messages entry has the same types and errors as the main one", () => {
  const names = ({ messageTypes }) => messageTypes.map(({ typeName }) => typeName);
  assert.deepEqual(names(messages), names(main));
  const spec = messages.TensorSpecProto.decode(bytesOf(nested(1, "x"), number(3, 1)));
  assert.deepEqual(main.TensorSpecProto.create(spec), { name: "x", dtype: "DT_FLOAT" });
  assert.match(toText(messages.TensorSpecProto, spec), /DT_FLOAT/);
  assert.throws(() => messages.Example.decode(Uint8Array.of(10)), TfDataError);
});

test("the command reads records with --proto, and shows them by field number without", async () => {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, "frames"), framed(frames));
  const flags = ["--proto", framePath, "--proto-path", protos];
  const run = (...args) => output([...args, "frames", "--records", "Frame", ...flags], { cwd });
  assert.equal(jsonLines(await run("head"))[1].cameras[0].name, "camera 2");
  assert.match(await run("stats"), /timestampMicros +int64 .* 1 +3 +2/);
  assert.match(await run("cat", "--format", "csv"), /camera 3/);
  assert.match(await output(["head", "--format", "wire", "frames"], { cwd }), /4 \{[^]*1: "camera 1"/);
  const encoded = await tfdata(["encode", "--type", "Frame", ...flags], { input: "timestamp_micros: 5" });
  assert.deepEqual(new Uint8Array(encoded.bytes), number(1, 5));
  writeFileSync(join(cwd, "frame.proto"), readFileSync(framePath));
  await assertFails(["head", "frames", "--proto", "frame.proto", "--records", "Frame"], 1, /--proto-path/, { cwd });
});
