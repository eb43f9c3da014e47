// Describes what the person opened, in a form that can be posted to a worker.
import type { Compression, FeatureDeclarations, OpenOptions, Source } from "tfdata-wasm";

export interface InputFile {
  /** It starts with the input's `folder`. */
  path: string;
  /** A string is a URL. */
  content: Blob | string;
  /** The size of a file at a URL, as a manifest gives it. */
  size?: number | null;
}

/** The person's choices that override what was detected. */
export interface ReadingChoices {
  readAs?: "dataset" | "message";
  /** A kind of record, or the full name of a message type. */
  records?: string;
  compression?: Compression;
  /** The path or pattern of one dataset, in a folder that holds several. */
  part?: string;
  split?: string;
  /** The JSON of the features that the person has declared. */
  declared?: string;
}

export interface Input extends ReadingChoices {
  name: string;
  files: InputFile[];
  /**
   * The path of the folder that holds the files, which is empty if they were picked without it. If this is not set,
   * the files are shards to read in this order. One file is one shard.
   */
  folder?: string;
  /** The paths that were given to `tfdata view`. */
  commandPaths?: string[];
  isPasted?: boolean;
  /** The .proto files that the person has given. */
  protos?: { path: string; content: Blob }[];
  /** It is sent to the server as a bearer token, and is never shown or stored. */
  token?: string;
}

/** Returns the input's file, if it is one file and not a folder. */
export function onlyFile({ folder, files }: Input): InputFile | undefined {
  return folder === undefined && files.length === 1 ? files[0] : undefined;
}

/** Returns the URL or the bucket address that the person typed, which may be that of a folder. */
export function addressOf(input: Input): string | undefined {
  const file = onlyFile(input);
  return file?.path === file?.content ? file?.path : undefined;
}

export const RECORD_KINDS = ["example", "sequence-example", "bytes", "scalars"] as const;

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

/** Returns what `open()` takes for the input, or for its chosen part. */
export function toSource(input: Input): Source {
  const { files, folder, part } = input;
  const address = addressOf(input);
  // A link may name any part, but the person has agreed only to the address.
  if (address !== undefined) return part?.startsWith(address.replace(/\/?$/, "/")) ? part : address;
  const chosen = files
    .filter(({ path }) => !part || isInPart(path, part))
    .map((file) => ({ ...file, content: typeof file.content === "string" ? new URL(file.content) : file.content }));
  if (folder === undefined || (part && chosen[0]?.path === part)) return chosen;
  const root = part && chosen[0]?.path.startsWith(`${part}/`) ? part : folder;
  return { path: root, files: chosen.map((file) => ({ ...file, path: file.path.slice(root.length) })) };
}

/** `part` is the path of a file or a folder, or a pattern of shards with one `*` for the shard's number. */
function isInPart(path: string, part: string): boolean {
  if (path === part || path.startsWith(`${part}/`)) return true;
  const star = part.lastIndexOf("*");
  const [prefix, suffix] = [part.slice(0, star), part.slice(star + 1)];
  const number = path.slice(prefix.length, path.length - suffix.length);
  return star >= 0 && /^\d+$/.test(number) && path === prefix + number + suffix;
}
