// Finds the file, the folder or the matches of a pattern that an `s3://` or `gs://` address names.
import { TfDataError, definedDetails, invalidArgument } from "../../../errors.js";
import { fileError, unreadableFile } from "../errors.js";
import { remoteFile, unopenedFile } from "../http/file.js";
import { parseNamePattern } from "../pattern.js";
import { folderFromPaths } from "../tree.js";
import type { ResolveOptions, ResolvedSource, SourceFile } from "../types.js";
import { cloudStorage } from "./cloud-storage.js";
import { s3 } from "./s3.js";
import { type CreateService, type StoredObject, addressOf, listObjects } from "./service.js";

const SERVICES: Record<string, CreateService> = { s3, gs: cloudStorage };

export const BUCKET_ADDRESS = /^(s3|gs):\/\//i;

/** A URL cannot have these parts, so a request would be for another object. */
const DOT_PART = /(^|\/)\.\.?(\/|$)/;

const READ_PERMISSION = /s3:GetObject|storage\.objects\.get/;

/** As with the services' own tools, the key is taken as it is written, with no percent escapes. */
export async function resolveBucketAddress(address: string, options: ResolveOptions): Promise<ResolvedSource> {
  const [, scheme, bucket, key = ""] = /^(\w+):\/\/(\w[\w.-]*)(?:\/(.*))?$/s.exec(address) ?? [];
  if (!bucket || DOT_PART.test(key) || !key.isWellFormed())
    throw invalidArgument('must be an address such as s3://bucket/folder/file, with no "." or ".." in it', "source");
  const service = SERVICES[scheme.toLowerCase()](bucket, options);
  const root = `${scheme.toLowerCase()}://${bucket}/`;
  const objectAt = (key: string) => addressOf(service, root + key, () => service.objectUrl(key));
  const nameOf = (key: string) => key.slice(key.lastIndexOf("/") + 1);
  const listedFile = ({ key, size }: StoredObject): SourceFile =>
    DOT_PART.test(key)
      ? unreadableFile(nameOf(key), root + key, "this name cannot be requested")
      : Object.assign(unopenedFile(objectAt(key), size), { name: nameOf(key) });
  const list = async (prefix: string, delimiter?: string) =>
    withoutPlaceholders(await listObjects(service, root + key, prefix, delimiter, options.signal));

  // An object that exists is never a pattern or a folder, and reading it needs no permission to list.
  let file: SourceFile | undefined;
  let denial: TfDataError | undefined;
  try {
    if (nameOf(key)) file = { ...(await remoteFile(objectAt(key), "shard", options.signal)), name: nameOf(key) };
    if (file && file.size !== 0) return file;
  } catch (thrown) {
    if (isDenial(thrown)) denial = thrown;
    else if ((thrown as TfDataError).reason !== "file-not-found") throw thrown;
  }
  if (denial) {
    // S3 also denies a key that does not exist, so this may still be a folder or a pattern. A policy may allow the
    // listing of "data/" and not that of "data".
    const objects = await list(key, "/").catch((thrown) => (isDenial(thrown) ? undefined : Promise.reject(thrown)));
    if (objects?.some((object) => object.key === key)) throw denial;
    if (objects) denial = undefined;
  }

  const names = key.replace(/\/$/, "").split("/");
  const patterns = names.map((name, index) =>
    parseNamePattern(name, { isLastName: index === names.length - 1, questionMarkIsWildcard: true }),
  );
  const first = file ? -1 : patterns.findIndex(Boolean);
  if (first >= 0) {
    const prefix = [...names.slice(0, first), patterns[first]!.text.replace(/[*?].*/s, "")].join("/");
    const matches = ({ key }: StoredObject): boolean => {
      const parts = key.split("/");
      return (
        parts.length === names.length &&
        parts.every((part, index) => patterns[index]?.matches(part) ?? part === names[index])
      );
    };
    const files = (await list(prefix, first === names.length - 1 ? "/" : undefined)).filter(matches).map(listedFile);
    if (files.length > 0)
      return {
        kind: "shards",
        files,
        pattern: root + names.map((name, index) => patterns[index]?.text ?? name).join("/"),
      };
  }

  const prefix = key.replace(/([^/])$/, "$1/");
  const objects = await list(prefix).catch((thrown) => {
    if (file && isDenial(thrown)) return [];
    throw denial && first < 0 && isDenial(thrown) ? bothDenied(denial, thrown) : thrown;
  });
  const entries = objects
    .filter(({ key }) => !DOT_PART.test(key))
    .map((object) => ({ path: object.key.slice(prefix.length), create: () => listedFile(object) }));
  if (entries.length > 0) return folderFromPaths(entries, (root + key).replace(/\/$/, ""));
  if (file) return file;
  if (denial && first < 0) throw denial;
  throw fileError(
    "io",
    root + key,
    first >= 0 ? "no object matches this pattern" : "there is no such object or folder",
    {
      reason: "file-not-found",
      advice: "Check the name, in which capitals count",
    },
  );
}

function isDenial(thrown: unknown): thrown is TfDataError {
  const { status, reason } = thrown as TfDataError;
  return (status === 401 || status === 403) && (reason === "access-denied" || reason === "credentials");
}

/** Only the user knows whether the name is that of an object or of a folder, so the error gives both refusals. */
function bothDenied(reading: TfDataError, listing: TfDataError): TfDataError {
  // Any other cause, such as wrong credentials or a key that may not be used, is the whole explanation.
  if (!reading.advice || !READ_PERMISSION.test(reading.advice)) return reading;
  const remark = ["If this is a folder, its listing was denied too", listing.advice].filter(Boolean).join(". ");
  const details = { ...definedDetails(reading), advice: `${reading.advice}. ${remark}` };
  return new TfDataError(reading.code, `${reading.message}. ${remark}`, details);
}

/** Consoles and file system drivers create an empty object for each folder. */
function withoutPlaceholders(objects: StoredObject[]): StoredObject[] {
  const folders = new Set<string>();
  for (const { key } of objects) {
    for (
      let end = key.lastIndexOf("/");
      end > 0 && !folders.has(key.slice(0, end));
      end = key.lastIndexOf("/", end - 1)
    )
      folders.add(key.slice(0, end));
  }
  return objects.filter(({ key, size }) => !/(\/|_\$folder\$)$/.test(key) && !(size === 0 && folders.has(key)));
}
