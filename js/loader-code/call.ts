// Generates one Python expression that loads what `writeDataset` has just written.
import type { WriteOptions } from "../write/options.js";
import { pythonCompression, pythonString } from "./python.js";

/** `file` is a Python expression for the path, and `files` is one for the list of the files. */
type Call = (output: { path: string; file: string; files: string; options: WriteOptions }) => string;

const CALLS: Record<string, Call | undefined> = {
  "saved-dataset": ({ file, options }) => `tf.data.Dataset.load(${file}${compressionArgument("compression", options)})`,
  tfrecord: ({ files, options }) =>
    `tf.data.TFRecordDataset(${files}${compressionArgument("compression_type", options)})`,
  "array-record": ({ files }) => `grain.sources.ArrayRecordDataSource(${files})`,
  tfds({ path, options }) {
    const [, folder, name] = /^(.*[/\\])?([^/\\]*)[/\\]*$/s.exec(path)!;
    const load = "fileFormat" in options && options.fileFormat === "array-record" ? "data_source" : "load";
    return `tfds.${load}(${pythonString(name)}, data_dir=${pythonString(folder?.replace(/(?<=.)[/\\]$/, "") ?? ".")})`;
  },
  huggingface: ({ file }) => `datasets.load_dataset(${file})`,
  parquet: ({ file }) => `pyarrow.parquet.read_table(${file})`,
  arrow: ({ file }) => `pyarrow.ipc.open_stream(${file}).read_all()`,
  npy: ({ file }) => `{file.stem: numpy.load(file) for file in pathlib.Path(${file}).glob("*.npy")}`,
  pictures: ({ file }) => `datasets.load_dataset("imagefolder", data_dir=${file})`,
  csv: ({ file }) => `pandas.read_csv(${file})`,
  jsonl: ({ file }) => `pandas.read_json(${file}, lines=True, precise_float=True)`,
};

function compressionArgument(name: string, { compression = "none" }: WriteOptions): string {
  return compression === "none" ? "" : `, ${name}=${pythonCompression(compression)}`;
}

/**
 * Returns a Python expression that loads what `writeDataset` wrote to `path` with these options, if the format has one.
 * It reads nothing. `loaderCode` gives a whole program, which also parses the records.
 *
 * @example
 * loaderCall("data/pets", { format: "tfds" }); // 'tfds.load("pets", data_dir="data")'
 */
export function loaderCall(path: string, options: WriteOptions): string | undefined {
  const file = pythonString(path);
  const files =
    options.shards == null ? file : `sorted(glob.glob(${pythonString(path.replace(/[/\\]*$/, "/part-*"))}))`;
  return Object.hasOwn(CALLS, options.format) ? CALLS[options.format]?.({ path, file, files, options }) : undefined;
}
