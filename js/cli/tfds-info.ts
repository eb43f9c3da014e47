// What `info` prints for a TensorFlow Datasets folder. It reads only the metadata.
import {
  type ClassNames,
  type TfDataError,
  type TfdsInfo,
  formatFieldPath,
  loaderCode,
  redactUrls,
  tfdsInfo,
} from "tfdata-wasm";
import { pluralize, specRows, table } from "./display.js";
import { isTfDataError } from "./exit.js";
import { remoteOptions } from "./slow-server.js";
import { print, printJson } from "./stdout.js";
import { colorsFor, log, printable } from "./terminal.js";

const MAX_LISTED_CLASSES = 20;

/** Returns `undefined` if the path is not such a folder. */
export async function findTfdsInfo(paths: string[], headers?: [string, string][]): Promise<TfdsInfo | undefined> {
  const [path] = paths;
  // A URL that looks like a file costs no extra request.
  if (paths.length > 1 || path === "-" || /^https?:[^?]*\/(?!\d+\.\d+\.\d+(\?|$))[^/?]+(\?|$)/i.test(path))
    return undefined;
  return tfdsInfo(path, remoteOptions(headers)).catch((error) =>
    isTfDataError(error) && !isServerFailure(error) ? undefined : Promise.reject(error as Error),
  );
}

/** After such an error, it is not known whether the folder has TFDS metadata. */
function isServerFailure({ reason = "http-status", status = 0 }: TfDataError): boolean {
  return status >= 500 || ["server-busy", "request-failed", "connection-lost"].includes(reason);
}

export async function printTfdsInfo(found: TfdsInfo, asJson: boolean): Promise<void> {
  const { warnings, ...info } = { ...found, location: redactUrls(found.location) };
  const python = await loaderCode(found);
  for (const { message } of warnings) log("warning", message);
  const count = info.splits.reduce((total, split) => total + split.count, 0);
  if (asJson)
    return printJson({
      kind: "tfds",
      count,
      ...info,
      warnings: warnings.map(({ message }) => redactUrls(message)),
      python,
    });
  const { bold } = colorsFor(process.stdout);
  const [about] = info.description.trim().split(/\n\s*\n/);
  const fields = {
    kind: "tfds",
    name: info.name,
    config: info.config,
    version: info.version,
    description: about.replace(/\s+/g, " "),
  };
  for (const [name, value] of Object.entries(fields)) if (value) print(`${bold(name.padEnd(12))} ${printable(value)}`);
  const splits = info.splits.map(({ name, count, shardCounts }) => [name, String(count), String(shardCounts.length)]);
  print(`\n${table(["split", "count", "shards"], splits)}`);
  if (info.spec) print(`\n${table(["field", "dtype", "shape", ""], specRows(info.spec))}`);
  printClassNames(info.classNames);
  print(`\n${python.trimEnd()}`);
  log("note", "this is from the metadata alone. Pass --split to read the elements, or run verify to check the shards");
}

export function printClassNames(classNames: readonly ClassNames[]): void {
  const { bold } = colorsFor(process.stdout);
  for (const { path, names } of classNames) {
    const listed = names.slice(0, MAX_LISTED_CLASSES).join(", ") + (names.length > MAX_LISTED_CLASSES ? ", …" : "");
    print(
      `\n${bold(printable(formatFieldPath(path)))} has ${pluralize(names.length, "class name")}: ${printable(listed)}`,
    );
  }
}
