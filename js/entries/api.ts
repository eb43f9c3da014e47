// The public interface, which every entry point shares.

import { Summary as SummaryMessageType } from "../generated/messages.js";
import { addEngine } from "../write/shared-engine.js";
import type { Summary as DatasetSummary } from "../summary/types.js";
import { engine } from "../write/convert.js";

addEngine(engine);

export * from "./message-api.js";

/** The message `tensorflow.Summary`. A decoded one has the type `SummaryMessage`. */
export const Summary = SummaryMessageType;
/** What `dataset.summary()` returns. */
export type Summary = DatasetSummary;
export type { Summary as SummaryMessage } from "../generated/messages.js";

export type { DType, Optional, Ragged, Sparse, Spec, Tensor, TypedArray, Value } from "../values/types.js";

export { type TensorData, type TypedTensor, isTensor } from "../values/is-tensor.js";
export { type SpecLeaf, flattenSpec, formatFieldPath } from "../values/spec.js";
export { type Plain, type PlainOptions, toPlain } from "../values/plain.js";

export { flattenMessage } from "../values/flatten-message.js";

export { redactUrls } from "../io/redact.js";
export type { RemoteOptions, Source } from "../io/sources/types.js";

export { open } from "../dataset/open.js";
export { listSplits } from "../dataset/list-splits.js";
export type * from "../dataset/types.js";
export type * from "../features/types.js";
export { type TfdsInfo, tfdsInfo } from "../tfds/metadata.js";
export { fromTensorProto, specFromProto, uncompressElement } from "../values/from-messages.js";

export * from "../summary/index.js";
export * from "../dataset/detailed-summary.js";
export { diffDatasets } from "../diff/diff.js";
export type * from "../diff/types.js";

export { type ExportOptions, exportDataset } from "../export/export.js";
export type { Exportable } from "../export/types.js";
export { type CsvOptions, type JsonLinesOptions, fromCsv, fromJsonLines } from "../import/rows.js";
export { type LoaderOptions, loaderCode } from "../loader-code/loader-code.js";
export { loaderCall } from "../loader-code/call.js";
export { toNpy } from "../export/npy.js";

export { cast } from "../values/cast.js";
export { type DenseOptions, toDense } from "../values/dense.js";
export { type TensorOptions, type TensorValues, tensor } from "../values/tensor.js";
export { compressElement, specToProto, toTensorProto } from "../write/messages.js";
export { type OutputFormat, formatOfPath, outputFormats } from "../write/format-table.js";
export { type OwnFormat, formatOf, repair } from "../write/repair.js";
export { inferSchema } from "../write/infer-schema.js";
export type { DatasetSchema, FeatureKind, WriteOptions } from "../write/options.js";
export { type Written, writeDataset } from "../write/write-dataset.js";
export { type SaveOptions, saveDataset } from "../write/save.js";
export type { FileTarget, FolderTarget, TargetOptions } from "../io/destinations/targets.js";
export { toTfRecord } from "../export/tfrecord.js";
export { type TfRecordOptions, writeTfRecord } from "../write/tfrecord.js";
