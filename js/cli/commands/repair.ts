import type { Command } from "commander";
import { formatOf, formatOfPath, repair as repairDataset } from "tfdata-wasm";
import { usageError, interruptible } from "../exit.js";
import { pluralize } from "../display.js";
import { type ReadingFlags, openDataset, sourceOf, withWarnings, withReadingOptions } from "../input.js";
import { examples, splitOut, withOut } from "../options.js";
import { loadPlugIns } from "../output.js";
import { checkOverlap, warnOfMisleadingExtension } from "../output-path.js";
import { everySplit, openEach, sourceOfSplits } from "../splits.js";
import { log } from "../terminal.js";

export function addRepair(program: Command): void {
  withReadingOptions(
    withOut(program.command("repair").description("copy the intact elements to a new path, in the same format")),
  )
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
    const skipping = { ...flags, skipDamage: true };
    // An output that is named as a file holds one split.
    const inputs = formatOfPath(out) ? [{ paths, flags: skipping }] : await everySplit(paths, skipping, signal);
    const datasets = await openEach(inputs, async ({ paths, flags }) => {
      const dataset = await openDataset(sourceOf(paths), flags, { signal });
      // Other tools may still recover the damaged data, so it is never replaced.
      if (await checkOverlap(out, paths, dataset))
        throw usageError(`${out} would replace the input. Write the copy to a new place`);
      return dataset;
    });
    const source = sourceOfSplits(inputs, datasets);
    const { format, compression } = formatOf(source, out);
    const options = { overwrite: flags.force, formats: await loadPlugIns(format), signal };
    const { count } = await withWarnings(datasets, () => repairDataset(out, source, options));
    warnOfMisleadingExtension(
      out,
      compression,
      () => "A repair keeps the compression of its input, if the format is written with it",
    );
    const { length } = datasets.flatMap(({ problems }) => problems);
    const found = length > 0 ? `skipped ${pluralize(length, "problem")}` : "found no damage";
    if (datasets[0].records && datasets[0].kind !== format.name)
      log("note", `the copy is one ${format.title} file, with no metadata`);
    log("note", `${found}, and wrote ${pluralize(count, "element")} to ${out}`);
  });
}
