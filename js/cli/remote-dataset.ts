// Finds the files of a dataset on a server or in a bucket. They are relayed, so the viewer needs no CORS or credentials.
import { type TfDataError, open, redactUrls, tfdsInfo } from "tfdata-wasm";
import { provideBucketCredentials } from "../io/sources/buckets/node-host.js";
import { createClient } from "../io/sources/http/client.js";
import { unopenedFile } from "../io/sources/http/file.js";
import { inNaturalOrder, resolveSource } from "../io/sources/resolve.js";
import type { RemoteOptions, SourceEntry, SourceFile } from "../io/sources/types.js";
import { FORMATS } from "./formats.js";
import { namedFiles } from "./named-files.js";
import type { SharedDataset } from "./server.js";

export async function remoteDataset(addresses: string[], options: RemoteOptions): Promise<SharedDataset> {
  provideBucketCredentials();
  const commandPaths = addresses.map(redactUrls);
  const name =
    addresses.length > 1
      ? `${addresses.length} files`
      : (commandPaths[0].split("?")[0].split("/").findLast(Boolean) ?? "dataset");
  const root = folderOf(commandPaths[0]);
  const tfds = addresses.length === 1 && /^https?:/i.test(addresses[0]) ? await tfdsFilesAt(addresses[0], options) : {};
  if (tfds.files) return { name, commandPaths, root, files: new Map(tfds.files.map((file) => [file.name, file])) };
  const source = await resolveSource(addresses, options).catch((error: TfDataError) => {
    // A folder's own address is usually missing, which says nothing about why its metadata could not be read.
    const mayBeFolder = error.status === 404 || error.status === 403 || error.reason === "folder-at-url";
    throw (mayBeFolder && tfds.failure) || error;
  });
  if (source.kind === "folder") return { name, commandPaths, root, files: new Map(await filesIn(source, "")) };
  const files = source.kind === "file" ? [source] : source.pattern ? inNaturalOrder(source.files) : source.files;
  return { name, commandPaths, ...namedFiles(files.map((file) => [file.path, file])) };
}

const folderOf = (address: string): string => address.split("?")[0].replace(/\/(dataset_info\.json)?$/, "");

async function filesIn(entry: SourceEntry, path: string): Promise<[string, SourceFile][]> {
  if (entry.kind === "file") return [[path, entry]];
  const children = (await entry.list()).map((child) => filesIn(child, path ? `${path}/${child.name}` : child.name));
  return (await Promise.all(children)).flat();
}

interface TfdsSearch {
  files?: SourceFile[];
  /** Why the server did not deliver the metadata, if it did not say that there is none. */
  failure?: TfDataError;
}

/** A folder at a URL cannot be listed, so its metadata files are those that the library asks for and gets. */
async function tfdsFilesAt(address: string, options: RemoteOptions): Promise<TfdsSearch> {
  const urls = new Set<string>();
  const folder = folderOf(address);
  const noting: RemoteOptions["fetch"] = async (url, init) => {
    const response = await (options.fetch ?? fetch)(url, init);
    if (response.status < 400 && url.startsWith(new URL(folder).href)) urls.add(url);
    return response;
  };
  try {
    await tfdsInfo(address, { ...options, fetch: noting });
  } catch (thrown) {
    const error = thrown as TfDataError;
    // An object store denies every name that it does not have, so a 403 is no sign of a TFDS folder.
    return error.code === "io" && error.status !== 403 ? { failure: error } : {};
  }
  const { files } = await open(address, {
    ...options,
    split: "all",
    records: "bytes",
    onDamage: "skip",
    formats: FORMATS,
  });
  const client = createClient(options);
  return { files: [...urls, ...files.map(({ path }) => path)].map((url) => unopenedFile({ url, client })) };
}
