// Finds the counts that TFDS recorded for shards which are opened as plain files, with no split.
import { TfDataError, type Warning, namedOptions } from "../errors.js";
import type { SourceFile } from "../io/sources/types.js";
import { DATASET_INFO, readDatasetInfo } from "./info.js";

export class RecordedCounts {
  /** The splits of the first TFDS folder that was listed. */
  splitNames: string[] | undefined;
  readonly #counts = new Map<string, number>();

  async load(infoFile: SourceFile, signal?: AbortSignal): Promise<void> {
    const folder = normalize(infoFile.path.slice(0, -DATASET_INFO.length));
    try {
      const { splits } = await readDatasetInfo(infoFile, signal);
      for (const split of splits) {
        split.shardCounts.forEach((count, index) => this.#counts.set(folder + split.shardPath(index), count));
      }
      if (splits.length > 0) this.splitNames ??= splits.map(({ name }) => name);
    } catch (error) {
      // Other tools write a file of this name too, and the records can be read without it.
      if (!(error instanceof TfDataError)) throw error;
    }
  }

  countOf({ path }: SourceFile): number | undefined {
    return this.#counts.get(normalize(path));
  }

  get #advice(): string {
    return `Give \`split\` to read it with its features. The splits are ${this.splitNames?.join(", ")}, and "all" is every split`;
  }

  splitWarning(): Warning {
    const advice = `${this.#advice}.`;
    const message = `This TensorFlow Datasets folder is read as plain records. ${advice}`;
    return { reason: "split-needed", message, advice, options: namedOptions("split"), choices: this.splitNames };
  }

  splitError({ path }: TfDataError): TfDataError {
    const options = namedOptions("split");
    const details = { reason: "split-needed", advice: this.#advice, options, choices: this.splitNames, path } as const;
    return new TfDataError(
      "invalid-argument",
      `${path || "the folder"}: this TensorFlow Datasets folder holds several splits`,
      details,
    );
  }
}

function normalize(path: string): string {
  return path.replaceAll("\\", "/");
}
