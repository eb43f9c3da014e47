// Generates the Python that loads the kinds that are not TensorFlow's, each with its own usual library.
import type { Dataset, Summary } from "../dataset/types.js";
import { localPaths } from "./paths.js";
import { block, pythonPaths, pythonString } from "./python.js";
import type { Storage } from "./storage.js";

type Loader = (dataset: Dataset<unknown>, storage: Storage, summary?: Summary) => string[];

const MISSING_NUMBERS = '["", "NA", "N/A", "#N/A", "NaN", "nan", "null", "NULL", "None"]';

/** Each gives a whole program, which leaves the data in `dataset`. */
export const TABLE_LOADERS: Record<string, Loader | undefined> = { parquet, arrow, npy, pictures, csv, jsonl };

function filesLines({ files, kind }: Dataset<unknown>): string[] {
  const { paths, remark } = localPaths(files, `data.${kind}`);
  return ["", ...remark, `files = ${pythonPaths(paths)}`];
}

/** The Python reads from disk, so the folder must not be a bucket or a `Map`. */
function isLocalFolder({ location }: Dataset<unknown>, { isFolder }: Storage): boolean {
  return isFolder && location !== "" && !location.includes("://");
}

function parquet(dataset: Dataset<unknown>, storage: Storage): string[] {
  const { location, files } = dataset;
  if (storage.isHuggingFace) {
    const isInData = files.every(({ path }) => /^[/\\]?data[/\\]/.test(path.slice(location.length)));
    const start = "from datasets import load_dataset";
    return isInData && isLocalFolder(dataset, storage)
      ? [start, "", `dataset = load_dataset(${pythonString(location)}, split=${pythonString(storage.splitName ?? "")})`]
      : [start, ...filesLines(dataset), 'dataset = load_dataset("parquet", data_files=files, split="train")'];
  }
  // Only a list of files gets the columns that their folders are named after.
  if (files.length === 1 && !storage.isFolder)
    return ["import pyarrow.parquet as pq", ...filesLines(dataset), "dataset = pq.ParquetFile(files[0]).read()"];
  return [
    "import pyarrow as pa",
    "import pyarrow.dataset as ds",
    ...filesLines(dataset),
    'tables = [ds.dataset([file], format="parquet", partitioning="hive").to_table() for file in files]',
    'dataset = pa.concat_tables(tables, promote_options="permissive")',
  ];
}

function arrow(dataset: Dataset<unknown>, storage: Storage): string[] {
  if (storage.hasFile("state.json") && isLocalFolder(dataset, storage))
    return ["from datasets import load_from_disk", "", `dataset = load_from_disk(${pythonString(dataset.location)})`];
  return [
    "import pyarrow as pa",
    ...filesLines(dataset),
    "tables = []",
    "for file in map(pa.memory_map, files):",
    '    reader = pa.ipc.open_file if file.read_at(6, 0) == b"ARROW1" else pa.ipc.open_stream',
    "    tables.append(reader(file).read_all())",
    'dataset = pa.concat_tables(tables, promote_options="permissive")',
  ];
}

function npy(dataset: Dataset<unknown>): string[] {
  const start = ["import numpy as np", ...filesLines(dataset)];
  if (!dataset.files.some(({ path }) => /\.npz(\?|$)/i.test(path)))
    return ["from pathlib import Path", "", ...start, "dataset = {Path(file).stem: np.load(file) for file in files}"];
  if (dataset.files.length === 1) return [...start, "dataset = dict(np.load(files[0]))"];
  return [
    ...start,
    "archives = [np.load(file) for file in files]",
    "dataset = {name: np.concatenate([archive[name] for archive in archives]) for name in archives[0]}",
  ];
}

function pictures(dataset: Dataset<unknown>, storage: Storage): string[] {
  const { location, classNames } = dataset;
  // With `data_dir`, a class such as "train" would be taken for a split.
  const isWholeFolder = isLocalFolder(dataset, storage) && !storage.isPartOfFolder;
  const files = isWholeFolder
    ? ["", `files = ${pythonString(location.replace(/[/\\]*$/, "/**"))}`]
    : filesLines(dataset);
  const labels = classNames.length > 0 ? ", drop_labels=False" : "";
  return [
    "from datasets import load_dataset",
    ...files,
    `dataset = load_dataset("imagefolder", data_files=files, split="train"${labels})`,
  ];
}

function csv(dataset: Dataset<unknown>, { files }: Storage, summary?: Summary): string[] {
  const { delimiter = ",", decimalMark = ".", linesAboveHeader = 0 } = files[0]?.dialect ?? {};
  const namesOf = (areText: boolean) =>
    (summary?.fields ?? [])
      .filter(({ dtype }) => (dtype === "string") === areText)
      .map(({ path }) => pythonString(path));
  const [text, others] = [namesOf(true), namesOf(false)];
  // Text such as "007" or "NA" would otherwise become a number, or be missing.
  const textOptions = [
    'dtype=dict.fromkeys(text, "string")',
    "keep_default_na=False",
    `na_values=dict.fromkeys(text, [""]) | dict.fromkeys(others, ${MISSING_NUMBERS})`,
  ];
  const options = [
    delimiter !== "," && `sep=${pythonString(delimiter)}`,
    decimalMark !== "." && `decimal=${pythonString(decimalMark)}`,
    linesAboveHeader > 0 && `skiprows=${linesAboveHeader}`,
    dataset.compression === "gzip" && 'compression="gzip"',
    ...(text.length > 0 ? textOptions : []),
    'dtype_backend="numpy_nullable"',
  ].filter((option) => option !== false);
  return [
    "import pandas as pd",
    ...filesLines(dataset),
    ...(text.length > 0 ? [`text = [${text.join(", ")}]`, `others = [${others.join(", ")}]`] : []),
    block("options = dict(", options, ")"),
    "dataset = pd.concat([pd.read_csv(file, **options) for file in files], ignore_index=True)",
  ];
}

function jsonl(dataset: Dataset<unknown>, { files }: Storage): string[] {
  const isGzip = files.map(({ compression }) => (compression ?? dataset.compression) === "gzip");
  const opener = isGzip.every(Boolean)
    ? "gzip.open"
    : isGzip.includes(true)
      ? '(gzip.open if file.endswith(".gz") else open)'
      : "open";
  return [
    ...(opener === "open" ? [] : ["import gzip"]),
    "import json",
    ...filesLines(dataset),
    "dataset = []",
    "for file in files:",
    `    with ${opener}(file, "rt", encoding="utf-8-sig") as lines:`,
    "        dataset.extend(json.loads(line) for line in lines if line.strip())",
  ];
}
