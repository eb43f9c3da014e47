import assert from "node:assert/strict";
import { Readable } from "node:stream";
import { test } from "node:test";
import { CompressedElement, TensorSpecProto } from "tfdata-wasm";
import { collect } from "../../support/corpus.js";
import { assertRefused, fromHex, joined, toHex } from "../../support/messages.js";

const messages = [0, 5, 125, 126, 0, 20_000].map((length) =>
  CompressedElement.create({ data: new Uint8Array(length).fill(length) }),
);
const all = joined(...messages.map(CompressedElement.encodeDelimited));

/** Fills one buffer again and again, as some producers do. */
async function* chunks(bytes, size) {
  const reused = new Uint8Array(size);
  for (let at = 0; at < bytes.length; at += size) {
    const chunk = bytes.subarray(at, at + size);
    reused.set(chunk);
    yield reused.subarray(0, chunk.length);
    yield new Uint8Array(0);
  }
}

test("the length is a varint", () => {
  assert.equal(toHex(TensorSpecProto.encodeDelimited({})), "00");
  assert.equal(toHex(TensorSpecProto.encodeDelimited({ name: "x".repeat(297) }).subarray(0, 5)), "ac020aa902");
});

test("all messages are read, from bytes or from any chunking of any stream", async () => {
  assert.deepEqual(CompressedElement.decodeAllDelimited(all), messages);
  assert.deepEqual(CompressedElement.decodeAllDelimited(new Uint8Array(0)), []);
  const streams = [1, 2, 127, 4096, all.length].map((size) => chunks(all, size));
  for (const stream of [...streams, new Blob([all]).stream(), Readable.from([all])]) {
    assert.deepEqual(await collect(CompressedElement.decodeStream(stream)), messages);
  }
});

const BROKEN = [
  ["a cut length", "021801 80", { code: "truncated", offset: 3 }],
  ["a cut message", "021801 05 0a03", { code: "truncated", offset: 3, message: /5 bytes, after 2/ }],
  ["an endless length", `021801 ${"ff".repeat(11)}`, { code: "malformed", offset: 3 }],
  ["a broken message", "021801 05 1801 0a01ff", { code: "malformed", offset: 6, field: "name", message: /at byte 6/ }],
];

for (const [about, hex, expected] of BROKEN) {
  test(`${about} is refused at its place in the whole input, after what came before`, async () => {
    assertRefused(() => TensorSpecProto.decodeAllDelimited(fromHex(hex)), expected);
    for (const size of [1, 100]) {
      const stream = TensorSpecProto.decodeStream(chunks(fromHex(hex), size));
      assert.equal((await stream.next()).value.dtype, "DT_FLOAT");
      await assert.rejects(stream.next(), expected);
    }
  });
}

test("no bytes hold no first message", () => {
  assertRefused(() => TensorSpecProto.decodeDelimited(new Uint8Array(0)), { code: "truncated", offset: 0 });
});

/** Gives `chunk` for ever, and counts what happens to it. */
function endless(chunk) {
  const seen = { pulls: 0, cancelled: false };
  const source = {
    pull: (controller) => (seen.pulls++, controller.enqueue(chunk)),
    cancel: () => void (seen.cancelled = true),
  };
  return [new ReadableStream(source, { highWaterMark: 0 }), seen];
}

test("a length of gigabytes is refused without waiting for them", async () => {
  const [stream, seen] = endless(fromHex("8080808010"));
  await assert.rejects(collect(TensorSpecProto.decodeStream(stream)), { code: "limit", offset: 0 });
  assert.deepEqual(seen, { pulls: 1, cancelled: true });
});

test("a stream is read no further than asked, and break cancels it", async () => {
  const [stream, seen] = endless(fromHex("021801"));
  let count = 0;
  for await (const { dtype } of TensorSpecProto.decodeStream(stream)) if (dtype && ++count === 3) break;
  assert.deepEqual(seen, { pulls: 3, cancelled: true });
});

test("what is no stream of bytes is refused, and a stream's own failure is passed on", async () => {
  assertRefused(() => TensorSpecProto.decodeStream(all), { code: "invalid-argument", message: /decodeAllDelimited/ });
  await assert.rejects(collect(TensorSpecProto.decodeStream(Readable.from(["text"]))), { code: "invalid-argument" });
  const cause = new Error("unplugged");
  const failing = new ReadableStream({ pull: (controller) => controller.error(cause) });
  await assert.rejects(collect(TensorSpecProto.decodeStream(failing)), { code: "io", cause });
});
