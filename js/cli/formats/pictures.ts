// A folder of picture files, with their metadata.
import { appendFile } from "node:fs/promises";
import { join } from "node:path";
import { writeFolderAtomically } from "../atomic-output.js";
import { pluralize } from "../display.js";
import { OWN_FILES } from "../own-files.js";
import { log } from "../terminal.js";
import type { OutputFormat } from "./types.js";

export const pictures: OutputFormat = {
  readsTextAs: "tfrecord",
  isFolder: () => true,
  async write(elements, output) {
    const files = (await import("tfdata-wasm/pictures")).toPictures(elements);
    const counts = await writeFolderAtomically(output, OWN_FILES.pictures, async (folder) => {
      for (;;) {
        const next = await files.next();
        if (next.done) return next.value;
        await appendFile(join(folder, next.value.name), next.value.bytes);
      }
    });
    const skipped = counts.elementsWithoutPictures;
    if (skipped > 0) log("warning", `skipped ${pluralize(skipped, "element")} whose pictures are all broken`);
    log("note", `found ${pluralize(counts.pictures, "picture")}`);
    return { count: counts.elements - skipped };
  },
};
