// One Parquet file, or a folder of files with one schema.
import { appendFile } from "node:fs/promises";
import { join } from "node:path";
import { writeFileAtomically, writeFolderAtomically } from "../atomic-output.js";
import { OWN_FILES } from "../own-files.js";
import { checkOutputIsNotTerminal, printChunks } from "../stdout.js";
import type { OutputFormat } from "./types.js";

export const parquet: OutputFormat = {
  compressions: ["snappy"],
  supportsShards: true,
  readsTextAs: "tfrecord",
  isFolder: ({ shards = 1 }) => shards > 1,
  checkFlags: (_, out) => void (out === "-" && checkOutputIsNotTerminal()),
  async write(elements, output, { outCompression, shards = 1 }) {
    const { toParquetShards } = await import("tfdata-wasm/parquet");
    const parts = toParquetShards(elements, { compression: outCompression === "none" ? "none" : "snappy", shards });
    let count = 0;
    async function* counted() {
      count = yield* parts;
    }
    async function* bytes() {
      for await (const part of counted()) yield part.bytes;
    }
    const pad = (number: number) => String(number).padStart(5, "0");
    if (output.path === "-") return printChunks(bytes());
    if (shards === 1) await writeFileAtomically(output, bytes());
    else {
      await writeFolderAtomically(output, OWN_FILES.parquet, async (folder) => {
        for await (const { shard, bytes } of counted())
          await appendFile(join(folder, `part-${pad(shard)}-of-${pad(shards)}.parquet`), bytes);
      });
    }
    return { count };
  },
};
