// The sample messages.
import * as tfdata from "tfdata-wasm";

const { compressElement, specToProto, tensor } = tfdata;

const ripple = Float32Array.from({ length: 24 * 32 }, (_, at) =>
  Math.cos(Math.hypot((at % 32) - 12, at / 32 - 10) / 2),
);

/** @type {import("tfdata-wasm").Spec} */
const spec = {
  kind: "dict",
  fields: {
    image: { kind: "tensor", dtype: "uint8", shape: [224, 224, 3] },
    label: { kind: "tensor", dtype: "int64", shape: [] },
    tokens: { kind: "ragged", dtype: "string", shape: [null, null], raggedRank: 1, rowSplitsDtype: "int64" },
  },
};

/** @param {number[]} sizes */
const shape = (...sizes) => ({ dim: sizes.map((size) => ({ size })) });

/** @type {Record<string, () => Uint8Array>} */
export const messages = {
  TensorSpecProto: () =>
    tfdata.TensorSpecProto.encode({ name: "image", dtype: "DT_UINT8", shape: shape(-1, 224, 224, 3) }),
  CompressedElement: () =>
    tfdata.CompressedElement.encode(
      compressElement([tensor(ripple, { shape: [24, 32] }), tensor(7n), tensor("a ripple")]),
    ),
  CompressedComponentMetadata: () =>
    tfdata.CompressedComponentMetadata.encode({
      dtype: "DT_STRING",
      tensorShape: shape(3),
      uncompressedBytes: [5, 12, 300],
    }),
  DistributedSnapshotMetadata: () =>
    tfdata.DistributedSnapshotMetadata.encode({
      elementSpec: tfdata.StructuredValue.encode(specToProto(spec)),
      compression: "SNAPPY",
    }),
  GraphTransferNodeOutputInfo: () =>
    tfdata.GraphTransferNodeOutputInfo.encode({ nodeId: 42, maxByteSize: [602_112, 4004, 4] }),
};
