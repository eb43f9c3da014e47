// One message call, as made with this package and with each peer.
import assert from "node:assert/strict";
import { createFileRegistry, fromBinary, toBinary } from "@bufbuild/protobuf";
import { FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";
import { PbfReader, PbfWriter } from "pbf";
import { compile } from "pbf/compile";
import protobuf from "protobufjs";
import descriptors from "protobufjs/ext/descriptor.js";
// @ts-expect-error: it ships no types
import parseSchema from "protocol-buffers-schema";

// The fields of proto/ that the samples use, as one file that all three peers can load.
const SCHEMA = `
  syntax = "proto3";
  package peer;
  enum DataType { DT_INVALID = 0; DT_FLOAT = 1; DT_UINT8 = 4; DT_INT64 = 9; }
  message Dim { int64 size = 1; string name = 2; }
  message Shape { repeated Dim dim = 2; bool unknownRank = 3; }
  message TensorSpecProto { string name = 1; Shape shape = 2; DataType dtype = 3; }
  message Output { int32 nodeId = 1; repeated int32 maxByteSize = 2; }
  message GraphTransferInfo { repeated Output nodeOutputInfo = 4; }
  message Component { DataType dtype = 1; Shape tensorShape = 2; repeated uint64 uncompressedBytes = 4; }
  message CompressedElement { bytes data = 1; repeated Component componentMetadata = 2; int32 version = 3; }`;

/** @param {number[]} sizes */
const shape = (...sizes) => ({ dim: sizes.map((size) => ({ size })) });

export const SAMPLES = {
  TensorSpecProto: { name: "input/image", shape: shape(-1, 224, 224, 3), dtype: "DT_FLOAT" },
  GraphTransferInfo: {
    nodeOutputInfo: Array.from({ length: 2000 }, (_, index) => ({
      nodeId: index + 1,
      maxByteSize: [4 * index, 1024, 602112 + index],
    })),
  },
  CompressedElement: {
    data: Uint8Array.from({ length: 4096 }, (_, index) => index * 31),
    componentMetadata: [
      { dtype: "DT_UINT8", tensorShape: shape(64, 64, 3), uncompressedBytes: [12288] },
      { dtype: "DT_INT64", tensorShape: shape(), uncompressedBytes: [8] },
    ],
  },
};

/**
 * Ours owns its bytes, so the peers copy theirs too.
 * @template {{ data?: Uint8Array }} Message
 * @param {Message} message
 */
function owning(message) {
  if (message.data) message.data = message.data.slice();
  return message;
}

/** @typedef {{ decode(bytes: Uint8Array): any, encode(message: any): Uint8Array }} Codec */

/** @type {Record<string, (name: string, tfdata: any) => Codec>} */
export const CODECS = {
  ours: (name, tfdata) => tfdata[name],
  protobufjs(name) {
    const type = protobuf.parse(SCHEMA).root.lookupType(name);
    return {
      decode: (bytes) => owning(type.toObject(type.decode(bytes))),
      encode: (message) => type.encode(message).finish(),
    };
  },
  "protobuf-es"(name) {
    const files = /** @type {any} */ (protobuf.parse(SCHEMA).root.resolveAll()).toDescriptor("proto3");
    const set = fromBinary(FileDescriptorSetSchema, descriptors.FileDescriptorSet.encode(files).finish());
    for (const field of set.file[0].messageType.flatMap((message) => message.field)) {
      field.typeName &&= `.peer.${field.typeName.split(".").at(-1)}`;
    }
    const schema = /** @type {any} */ (createFileRegistry(set).getMessage(`peer.${name}`));
    return {
      decode: (bytes) => owning(/** @type {any} */ (fromBinary(schema, bytes))),
      encode: (message) => toBinary(schema, message),
    };
  },
  pbf(name) {
    const { [`read${name}`]: read, [`write${name}`]: write } = compile(parseSchema(SCHEMA));
    return {
      decode: (bytes) => owning(read(new PbfReader(bytes))),
      encode(message) {
        const writer = new PbfWriter();
        write(message, writer);
        return writer.finish();
      },
    };
  },
};

const WARM_UP_MS = 250;
const SLICE_MS = 4;
const SLICES = 40;

/**
 * The seconds that a call takes, in the best of many short stretches.
 * @param {() => unknown} call
 */
export function timeOf(call) {
  // Keeps results alive for a while, so that the engine cannot skip making them.
  const results = new Array(4);
  /** @param {number} count */
  const run = (count) => {
    const started = performance.now();
    for (let index = 0; index < count; index++) results[index & 3] = call();
    return performance.now() - started;
  };
  let count = 1;
  for (const end = performance.now() + WARM_UP_MS; performance.now() < end;) {
    if (run(count) < SLICE_MS) count = Math.ceil(count * 1.3);
  }
  return Math.min(...Array.from({ length: SLICES }, () => run(count))) / count / 1e3;
}

/**
 * Times one contestant on every sample, in one process, as a program with several types of message would run.
 * @param {any} tfdata
 * @param {string} contestant
 */
export function calls(tfdata, contestant) {
  return Object.entries(SAMPLES).flatMap(([name, sample]) => {
    const bytes = tfdata[name].encode(sample);
    const { decode, encode } = CODECS[contestant](name, tfdata);
    const message = decode(bytes);
    assert.ok(tfdata[name].equals(tfdata[name].decode(encode(message)), sample), `${contestant} changed ${name}`);
    return [
      { call: "decode", name, size: bytes.length, seconds: timeOf(() => decode(bytes)) },
      { call: "encode", name, size: bytes.length, seconds: timeOf(() => encode(message)) },
    ];
  });
}
