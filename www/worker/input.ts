// Describes what the person opened, in a form that can be posted to a worker.
import { type Compression, type Dataset, type OpenOptions, type RecordKind, type Source, open } from "tfdata-wasm";

export interface InputFile {
  path: string;
  /** A string is a URL. */
  content: Blob | string;
}

/** The person's choices that override what was detected. */
export interface ReadingChoices {
  readAs?: "dataset" | "message";
  records?: RecordKind;
  compression?: Compression;
  /** The path or pattern of one dataset, in a folder that holds several. */
  part?: string;
}

export interface Input extends ReadingChoices {
  name: string;
  files: InputFile[];
  /** The files are either the contents of a folder, or shards to read in this order. One file is one shard. */
  layout: "folder" | "shards";
  /** The paths that were given to `tfdata view`. */
  commandPaths?: string[];
  isPasted?: boolean;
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

/** The viewer always skips damage, so that it can show everything that is intact. */
export function openInput(input: Input, options: OpenOptions = {}): Promise<Dataset> {
  const { records, compression } = input;
  return open(toSource(input), { records, compression, onDamage: "skip", ...options });
}

function toSource({ files, layout, part }: Input): Source {
  const named = files.map(({ path, content }) => ({
    path,
    content: typeof content === "string" ? new URL(content) : content,
  }));
  // A typed URL has no other path, and the library hides its query string only if it gets the URL itself.
  if (layout === "shards")
    return named.map((file, index) => (file.path === files[index].content ? file.content : file));
  return new Map(named.filter(({ path }) => !part || isInPart(path, part)).map(({ path, content }) => [path, content]));
}

/** `part` is the path of a file or a folder, or a pattern of shards with one `*` for the shard's number. */
function isInPart(path: string, part: string): boolean {
  if (path === part || path.startsWith(`${part}/`)) return true;
  if (path === part.replace(/[^/]*$/, "dataset_info.json")) return true;
  const star = part.lastIndexOf("*");
  const [prefix, suffix] = [part.slice(0, star), part.slice(star + 1)];
  const number = path.slice(prefix.length, path.length - suffix.length);
  return star >= 0 && /^\d+$/.test(number) && path === prefix + number + suffix;
}
