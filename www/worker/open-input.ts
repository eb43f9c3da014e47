// Opens an input with the library.
import { type Dataset, type OpenOptions, type Source, TfDataError, type TfdsInfo, open, tfdsInfo } from "tfdata-wasm";
import { arrayRecord } from "tfdata-wasm/array-record";
import { type Input, chosenOptions, headersOf } from "./input.js";
import { loadTypes, typeNamed } from "./types.js";

/** Their module is large, so it is fetched only when a file needs it. */
const TABLE_FORMATS = (["parquet", "arrow"] as const).map((name) => ({
  name,
  load: async () => (await import("tfdata-wasm/parquet"))[name],
}));

/** Returns the metadata and the split to show, if the input is a folder that TensorFlow Datasets prepared. */
export async function findTfds(input: Input): Promise<{ tfds: TfdsInfo; split: string } | undefined> {
  const mayBeTfds = input.files.some(({ path }) =>
    /(^|\/)dataset_info\.json$|^(s3|gs):|^https?:[^?]*\/(\d+\.\d+\.\d+)?(\?|$)/.test(path),
  );
  if (!mayBeTfds || isOneFileOfFolder(input)) return undefined;
  const tfds = await tfdsInfo(toSource(input), { headers: headersOf(input) }).catch((error) => {
    if (!(error instanceof TfDataError) || error.reason === "several-datasets") throw error;
    // If the server failed, it is not known whether the folder has TFDS metadata.
    if (error.reason === "server-busy" || (error.status ?? 0) >= 500) throw error;
    return undefined;
  });
  if (!tfds?.splits.length) return undefined;
  // Only some splits may have been downloaded. The default names of their shards tell which.
  const names = tfds.splits.map(({ name }) => name).sort((a, b) => Number(b === "train") - Number(a === "train"));
  const present = names.find((name) => input.files.some(({ path }) => path.includes(`-${name}.`)));
  return { tfds, split: input.split ?? present ?? names[0] };
}

/** The viewer always skips damage, so that it can show everything that is intact. */
export async function openInput(input: Input, options: OpenOptions = {}): Promise<Dataset> {
  await loadTypes(input);
  // Records that are read as bytes have no features to declare.
  const chosen = { ...chosenOptions(input), ...(options.records === "bytes" && { features: undefined }) };
  const records = (chosen.records ?? (input.records && typeNamed(input.records))) as OpenOptions["records"];
  const usual = {
    ...chosen,
    records,
    formats: [arrayRecord, ...TABLE_FORMATS],
    headers: headersOf(input),
    onDamage: "skip" as const,
  };
  // One shard is passed with its dataset_info.json, which gives its count but must not make it a whole split.
  const isOneShard = isOneFileOfFolder(input) && input.files.some(({ path }) => path === infoBeside(input.part ?? ""));
  const kind = isOneShard ? "tfrecord" : undefined;
  const dataset = await open(toSource(input), { kind, ...usual, ...options });
  return input.where ? dataset.filter(input.where) : dataset;
}

function isOneFileOfFolder({ files, part }: Input): boolean {
  return files.some(({ path }) => path === part);
}

function infoBeside(path: string): string {
  return path.replace(/[^/]*$/, "dataset_info.json");
}

function toSource({ files, layout, part }: Input): Source {
  // A typed URL may be a folder, and the library hides its query string only if it gets the URL itself.
  if (files.length === 1 && files[0].path === files[0].content) return part ?? files[0].path;
  const named = files.map(({ path, content }) => ({
    path,
    content: typeof content === "string" ? new URL(content) : content,
  }));
  if (layout === "shards") return named;
  return new Map(named.filter(({ path }) => !part || isInPart(path, part)).map(({ path, content }) => [path, content]));
}

/** `part` is the path of a file or a folder, or a pattern of shards with one `*` for the shard's number. */
function isInPart(path: string, part: string): boolean {
  if (path === part || path.startsWith(`${part}/`)) return true;
  if (path === infoBeside(part)) return true;
  const star = part.lastIndexOf("*");
  const [prefix, suffix] = [part.slice(0, star), part.slice(star + 1)];
  const number = path.slice(prefix.length, path.length - suffix.length);
  return star >= 0 && /^\d+$/.test(number) && path === prefix + number + suffix;
}
