import assert from "node:assert/strict";
import { PassThrough, Readable } from "node:stream";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { open } from "tfdata-wasm";
import { numberedRecords, numbersIn, numbersOf, range } from "../../support/numbered.js";

const bytes = numberedRecords(3000);

/** Fills one buffer again and again, as a thrifty producer does. */
async function* pieces(whole, size) {
  const buffer = new Uint8Array(size);
  yield new Uint8Array(0);
  for (let at = 0; at < whole.length; at += size) yield buffer.subarray(0, whole.copy(buffer, 0, at));
}

/** Gives `whole`, and then nothing more, without ending. */
function stalling(whole) {
  const state = { cancelled: false };
  state.stream = new ReadableStream({
    start: (controller) => controller.enqueue(whole),
    cancel: () => void (state.cancelled = true),
  });
  return state;
}

test("every kind of stream gives one pass, and refuses a second", async () => {
  const streams = [
    new Blob([bytes]).stream(),
    new Response(gzipSync(bytes, { level: 1 })),
    Readable.from([bytes.subarray(0, 5), bytes.subarray(5)]),
    pieces(bytes, 7001),
  ];
  for (const stream of streams) {
    const dataset = await open(stream);
    assert.equal(dataset.files[0].size, null);
    assert.deepEqual(await numbersOf(dataset), range(3000));
    await assert.rejects(numbersOf(dataset), { code: "invalid-argument", message: /once/ });
  }
});

test("a stream may give a byte at a time, or nothing", async () => {
  assert.deepEqual(await numbersIn(pieces(bytes.subarray(0, 3000), 1)), range(3));
  assert.deepEqual(await numbersIn(new Response(null)), []);
});

test("a stream that was read before is refused, not taken for empty", async () => {
  for (const stream of [new Blob([bytes]).stream(), new Response(bytes), Readable.from([bytes])]) {
    await numbersIn(stream);
    await assert.rejects(open(stream), { code: "invalid-argument", message: /read already/ });
  }
});

test("break cancels the stream", async () => {
  const web = stalling(bytes);
  const node = new PassThrough();
  node.write(bytes);
  for (const stream of [web.stream, node]) for await (const element of await open(stream)) if (element) break;
  await setImmediate();
  assert.deepEqual([web.cancelled, node.destroyed], [true, true]);
});

test("a stream is cancelled when open() fails", async () => {
  const page = stalling(Buffer.from("<!doctype html>".padEnd(3e6)));
  await assert.rejects(open(page.stream), { code: "unknown-format" });
  await setImmediate();
  assert.ok(page.cancelled);
});

test("an abort interrupts a read that would wait for ever", async () => {
  const reason = new Error("enough");
  for (const given of [bytes.subarray(0, 5), bytes]) {
    const stalled = stalling(given);
    const controller = new AbortController();
    setTimeout(() => controller.abort(reason), 100);
    await assert.rejects(numbersIn(stalled.stream, { signal: controller.signal }), (thrown) => thrown === reason);
    await setImmediate();
    assert.ok(stalled.cancelled);
  }
});

test("what a stream throws is an io error, even when damage is skipped", async () => {
  const cause = new Error("the cable was pulled");
  async function* failing() {
    yield bytes;
    throw cause;
  }
  for (const onDamage of ["throw", "skip"]) {
    await assert.rejects(numbersIn(failing(), { onDamage }), { code: "io", message: /cable/, cause });
  }
});

test("text and failed responses are named", async () => {
  await assert.rejects(open(Readable.from(["text"])), { code: "invalid-argument", message: /must give bytes/ });
  await assert.rejects(open(new Response("gone", { status: 404 })), { code: "io", message: /404/ });
});
