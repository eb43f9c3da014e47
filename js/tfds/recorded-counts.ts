// Finds the counts that TFDS recorded for shards which are opened as plain files, with no split.
import { TfDataError } from "../errors.js";
import { tfdsRecordedCounts } from "../generated/core.js";
import type { SourceFile } from "../io/sources/types.js";
import { callWasm } from "../wasm/runtime.js";
import { DATASET_INFO, readInfoFile } from "./info.js";

export class RecordedCounts {
  readonly #counts = new Map<string, number>();

  async load(infoFile: SourceFile, signal?: AbortSignal): Promise<void> {
    const folder = normalize(infoFile.path.slice(0, -DATASET_INFO.length));
    try {
      const info = await readInfoFile(infoFile, signal);
      const counts = callWasm(() => tfdsRecordedCounts(info) as [string, number][]);
      for (const [path, count] of counts) this.#counts.set(folder + path, count);
    } catch (error) {
      // Other tools write a file of this name too, and the records can be read without it.
      if (!(error instanceof TfDataError)) throw error;
    }
  }

  countOf({ path }: SourceFile): number | undefined {
    return this.#counts.get(normalize(path));
  }
}

function normalize(path: string): string {
  return path.replaceAll("\\", "/");
}
