import { realpath } from "node:fs/promises";
import type { Command } from "commander";
import { saveDataset, writeTfRecord } from "tfdata-wasm";
import { CommandError, WRONG_USAGE, interruptible } from "../exit.js";
import { pluralize } from "../display.js";
import { type ReadingFlags, openForCopying, sourceOf, telling, withReadingOptions } from "../input.js";
import { examples, splitOut, withOut } from "../options.js";
import { log } from "../terminal.js";

export function addRepair(program: Command): void {
  withReadingOptions(withOut(program.command("repair").description("write all that is intact to a new place")))
    .addHelpText("after", examples("tfdata repair train.tfrecord mended.tfrecord", "tfdata repair runs/train mended"))
    .action(repair);
}

async function repair(args: string[], flags: ReadingFlags & { force?: boolean }): Promise<void> {
  const { paths, out } = splitOut(args);
  if (out === "-") throw new CommandError(WRONG_USAGE, "OUT must be a path. For a pipe, use convert --skip-damage");
  await interruptible(async (signal) => {
    const dataset = await openForCopying(sourceOf(paths), { ...flags, skipDamage: true }, { signal });
    await refuseInPlace([dataset.location, ...dataset.files.map((file) => file.path)], out);
    const write = dataset.kind === "tfrecord" ? writeTfRecord : saveDataset;
    const options = { compression: dataset.compression, overwrite: flags.force, signal };
    const { count } = await telling(dataset, () => write(out, dataset, options));
    const { length } = dataset.problems;
    const found = length > 0 ? `skipped ${pluralize(length, "problem")}` : "found no damage";
    log("note", `${found}, and wrote ${pluralize(count, "element")} to ${out}`);
  });
}

/** What cannot be read today may still be recovered by other means, so the damaged data is never replaced. */
async function refuseInPlace(inputs: string[], out: string): Promise<void> {
  const real = (path: string): Promise<string | undefined> => realpath(path).catch(() => undefined);
  const target = await real(out);
  if (target === undefined) return;
  for (const input of inputs) {
    if ((await real(input)) === target)
      throw new CommandError(WRONG_USAGE, `${out} is the input: repair to a new place`);
  }
}
