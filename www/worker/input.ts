// Describes what the person opened, in a form that can be posted to a worker.
import type { Compression, FeatureDeclarations, OpenOptions } from "tfdata-wasm";

export interface InputFile {
  path: string;
  /** A string is a URL. */
  content: Blob | string;
}

/** The person's choices that override what was detected. */
export interface ReadingChoices {
  readAs?: "dataset" | "message";
  /** A kind of record, or the full name of a message type. */
  records?: string;
  compression?: Compression;
  /** The path or pattern of one dataset, in a folder that holds several. */
  part?: string;
  /** The split of a TensorFlow Datasets folder. */
  split?: string;
  /** The JSON of the features that the person has declared. */
  declared?: string;
}

export interface Input extends ReadingChoices {
  name: string;
  files: InputFile[];
  /** The files are either the contents of a folder, or shards to read in this order. One file is one shard. */
  layout: "folder" | "shards";
  /** The paths that were given to `tfdata view`. */
  commandPaths?: string[];
  isPasted?: boolean;
  /** The .proto files that the person has given. */
  protos?: { path: string; content: Blob }[];
  /** It is sent to the server as a bearer token, and is never shown or stored. */
  token?: string;
  /** The condition that an export applies. */
  where?: string;
}

/** Returns the input's file, if it is one file and not a folder. */
export function onlyFile({ layout, files }: Input): InputFile | undefined {
  return layout === "shards" && files.length === 1 ? files[0] : undefined;
}

export function insideFolder(input: Input, folder: string): Input {
  return {
    ...input,
    layout: "folder",
    files: input.files.map((file) => ({ ...file, path: `${folder}/${file.path}` })),
  };
}

export const RECORD_KINDS: NonNullable<OpenOptions["records"]>[] = ["example", "sequence-example", "bytes", "scalars"];

export const headersOf = ({ token }: Input) => (token ? { Authorization: `Bearer ${token}` } : undefined);

/** Returns the options of `open()` that the person has chosen, except for a message type. */
export function chosenOptions({ records, compression, split, declared }: Input): OpenOptions {
  const features = declared === undefined ? undefined : (JSON.parse(declared) as FeatureDeclarations);
  return {
    records: RECORD_KINDS.find((kind) => kind === records),
    compression,
    split,
    features,
    otherFeatures: features && "keep",
  };
}
