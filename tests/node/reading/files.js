// Files made by hand, with none of the package's own writers, and ways to look at what reading them gives.
import assert from "node:assert/strict";
import crc32c from "crc-32/crc32c.js";
import { TfDataError, open, toPlain } from "tfdata-wasm";
import { collect, datasetCase, inMemory } from "../../support/corpus.js";

export const bytesOf = (...parts) => new Uint8Array(Buffer.concat(parts.map((part) => Buffer.from(part))));

function maskedCrc(bytes) {
  const crc = crc32c.buf(bytes);
  return new Uint8Array(Uint32Array.of(((crc >>> 15) | (crc << 17)) + 0xa282ead8).buffer);
}

export function header(length) {
  const bytes = new Uint8Array(BigUint64Array.of(BigInt(length)).buffer);
  return bytesOf(bytes, maskedCrc(bytes));
}

export function framed(records) {
  const frames = records
    .map((record) => bytesOf(record))
    .map((data) => bytesOf(header(data.length), data, maskedCrc(data)));
  return new Uint8Array(Buffer.concat(frames));
}

export function varint(value) {
  const bits = BigInt.asUintN(64, BigInt(value));
  return bits < 128n ? [Number(bits)] : [Number(bits & 127n) | 128, ...varint(bits >> 7n)];
}

export const number = (field, value) => bytesOf(varint(field << 3), varint(value));

export function nested(field, ...parts) {
  const content = bytesOf(...parts);
  return bytesOf(varint((field << 3) | 2), varint(content.length), content);
}

const shapeOf = (sizes) => nested(2, ...sizes.map((size) => nested(2, number(1, size))));
export const tensorProto = (dtype, shape, ...fields) => bytesOf(number(1, dtype), shapeOf(shape), ...fields);
export const int64Proto = (shape, values) => tensorProto(9, shape, nested(10, ...values.map(varint)));
export const variantProto = (shape, ...items) => tensorProto(21, shape, ...items.map((item) => nested(15, item)));
export const variant = (name, ...tensors) => bytesOf(nested(1, name), ...tensors.map((tensor) => nested(3, tensor)));

export const intFeature = (...values) => nested(3, nested(1, ...values.map(varint)));
export const entries = (map) =>
  Object.entries(map).map(([name, value]) => nested(1, nested(1, name), nested(2, value)));
export const example = (features) => nested(1, ...entries(features));

/** A file of Examples whose `id` runs from `from` up to `to`. */
export const idFile = (from, to) => framed(range(from, to).map((id) => example({ id: intFeature(id) })));
export const range = (from, to) => Array.from({ length: to - from }, (_, index) => from + index);

/** One snappy block in TensorFlow's framing, which holds `plain` as literals. */
export function snappyBlock(plain) {
  const runs = range(0, Math.ceil(plain.length / 60)).map((run) => plain.subarray(run * 60, run * 60 + 60));
  const block = Buffer.concat([
    bytesOf(varint(plain.length)),
    ...runs.map((run) => bytesOf([(run.length - 1) << 2], run)),
  ]);
  return bytesOf(new Uint8Array(Uint32Array.of(block.length).buffer).reverse(), block);
}

export const folder = (files) => new Map(Object.entries(files).map(([path, content]) => [path, bytesOf(content)]));
export const fixture = (name) => inMemory(datasetCase(name).path);
export const keyOf = (files, part) => [...files.keys()].sort().find((path) => path.includes(part));
export const under = (prefix, files) => [...files].map(([path, bytes]) => [`${prefix}/${path}`, bytes]);

export async function plain(source, options) {
  return (await collect(await open(source, options))).map((element) => toPlain(element, { int64: "number" }));
}

export const ids = async (source, options) => (await plain(source, options)).map(({ id }) => id[0]);

/** Opening or reading must fail with this code and a message that matches. Gives the error. */
export async function assertRejected(source, code, message, options) {
  const error = await plain(source, options).then(
    () => assert.fail("it was read"),
    (thrown) => thrown,
  );
  assert.ok(error instanceof TfDataError, error.stack);
  assert.equal(error.code, code, error.message);
  assert.match(error.message, message);
  return error;
}
