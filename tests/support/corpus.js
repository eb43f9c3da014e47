// The fixtures that TensorFlow wrote, and values in the JSON form of their `expected.json`.
import { createHash } from "node:crypto";
import { readFileSync, readdirSync, statSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";

const DATASETS = fileURLToPath(new URL("../fixtures/datasets", import.meta.url));

/** A case's `expected.json`, with its `name` and the `path` to open. */
export function datasetCase(name, folder = DATASETS) {
  const expected = JSON.parse(readFileSync(join(folder, name, "expected.json"), "utf8"));
  return { ...expected, name, path: join(folder, name, expected.entry) };
}

export function datasetCases(folder = DATASETS) {
  const cases = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  return cases.map(({ name }) => datasetCase(name, folder));
}

/** The cases in the folder that `EXTRA_DATASETS` names, if it is set: real files that may not be redistributed here. */
export function extraDatasetCases() {
  return process.env.EXTRA_DATASETS ? datasetCases(process.env.EXTRA_DATASETS) : [];
}

/** A folder as a Map of relative path to bytes, or a file as its bytes. */
export function inMemory(path) {
  const read = (file) => new Uint8Array(readFileSync(file));
  if (statSync(path).isFile()) return read(path);
  const files = readdirSync(path, { recursive: true }).map((name) => join(path, name));
  const keyed = (file) => [relative(path, file).replaceAll(sep, "/"), read(file)];
  return new Map(files.filter((file) => statSync(file).isFile()).map(keyed));
}

export async function collect(iterable) {
  const items = [];
  for await (const item of iterable) items.push(item);
  return items;
}

const toHex = ({ buffer, byteOffset, byteLength }) => Buffer.from(buffer, byteOffset, byteLength).toString("hex");

export function toCorpusJson(value) {
  if (value === null) return null;
  if (Array.isArray(value)) return { tuple: value.map(toCorpusJson) };
  const { kind, ...parts } = value;
  const each = (object) => Object.fromEntries(Object.keys(object).map((key) => [key, toCorpusJson(object[key])]));
  switch (kind) {
    case "tensor": {
      const { data, ...head } = parts;
      return Array.isArray(data) ? { ...head, strings: data.map(toHex) } : { ...head, hex: toHex(data) };
    }
    case "ragged":
      return { ragged: { values: toCorpusJson(parts.values), rowSplits: parts.rowSplits.map(toCorpusJson) } };
    case "sparse":
      return { sparse: each(parts) };
    case "optional":
      return { optional: toCorpusJson(parts.value) };
    default:
      return { dict: each(value) };
  }
}

const byUtf8 = (a, b) => Buffer.from(a).compare(Buffer.from(b));

/** JSON with no spaces and its keys in code point order. */
export function jsonLine(json) {
  if (Array.isArray(json)) return `[${json.map(jsonLine)}]`;
  if (typeof json !== "object" || json === null) return JSON.stringify(json);
  const keys = Object.keys(json).sort(byUtf8);
  return `{${keys.map((key) => `${JSON.stringify(key)}:${jsonLine(json[key])}`)}}`;
}

export const lineOf = (value) => jsonLine(toCorpusJson(value));

export async function linesOf(elements) {
  return (await collect(elements)).map(lineOf);
}

export function digestOf(lines, ordered = true) {
  const text = (ordered ? lines : lines.toSorted(byUtf8)).map((line) => line + "\n").join("");
  return createHash("sha256").update(text).digest("hex");
}

/** The digest of all that TensorFlow reads from a case. */
export function expectedDigest({ sha256, elements, ordered }) {
  return sha256 ?? digestOf(elements.map(jsonLine), ordered !== false);
}
