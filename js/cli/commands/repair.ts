import type { Command } from "commander";
import { formatOf, repair as repairDataset } from "tfdata-wasm";
import { usageError, interruptible } from "../exit.js";
import { pluralize } from "../display.js";
import { type ReadingFlags, openDataset, sourceOf, withWarnings, withReadingOptions } from "../input.js";
import { examples, splitOut, withOut } from "../options.js";
import { checkOverlap, warnOfMisleadingExtension } from "../output-path.js";
import { log } from "../terminal.js";

export function addRepair(program: Command): void {
  withReadingOptions(withOut(program.command("repair").description("copy the intact elements to a new path")))
    .addHelpText(
      "after",
      examples("tfdata repair train.tfrecord repaired.tfrecord", "tfdata repair runs/train repaired"),
    )
    .action(repair);
}

async function repair(args: string[], flags: ReadingFlags & { force?: boolean }): Promise<void> {
  const { paths, out } = splitOut(args);
  if (out === "-") throw usageError("OUT must be a path. For a pipe, use convert --skip-damage");
  await interruptible(async (signal) => {
    const dataset = await openDataset(sourceOf(paths), { ...flags, skipDamage: true }, { signal });
    // Other tools may still recover the damaged data, so it is never replaced.
    if (await checkOverlap(out, paths, dataset))
      throw usageError(`${out} would replace the input. Write the copy to a new place`);
    const { format, compression } = formatOf(dataset);
    const { count } = await withWarnings(dataset, () =>
      repairDataset(out, dataset, { overwrite: flags.force, signal }),
    );
    warnOfMisleadingExtension(
      out,
      compression,
      () => "A repair keeps the compression of its input, if the format is written with it",
    );
    const { length } = dataset.problems;
    const found = length > 0 ? `skipped ${pluralize(length, "problem")}` : "found no damage";
    if (dataset.records && dataset.kind !== format.name)
      log("note", `the copy is one ${format.title} file, with no metadata`);
    log("note", `${found}, and wrote ${pluralize(count, "element")} to ${out}`);
  });
}
