// The index command, which writes the file that NVIDIA DALI and PyTorch loaders use to seek in a TFRecord file.
import type { Command } from "commander";
import type { Dataset } from "tfdata-wasm";
import { type Failures, stageFile } from "../../io/atomic-write.js";
import { BAD_INPUT, CommandError, fromSystemError, interruptible, usageError } from "../exit.js";
import { type ReadingFlags, openForCopying, sourceOf, withReadingOptions, withWarnings } from "../input.js";
import { examples, splitOut, withOut } from "../options.js";
import { checkOverlap } from "../output-path.js";
import { printChunks } from "../stdout.js";

/** The length of a record and its two checksums. */
const FRAMING_BYTES = 16;
const WRITE_CHARACTERS = 1 << 16;

const FAILURES: Failures = {
  exists: (path, cause = "already exists. Pass --force to replace it") => usageError(`${path}: ${cause}`),
  io: fromSystemError,
};

export function addIndex(program: Command): void {
  withReadingOptions(withOut(program.command("index").description("write the offset and the length of each record")))
    .addHelpText("after", examples("tfdata index train.tfrecord train.idx"))
    .action(writeIndex);
}

async function writeIndex(args: string[], flags: ReadingFlags & { force?: boolean }): Promise<void> {
  const { paths, out } = splitOut(args);
  await interruptible(async (signal) => {
    const dataset = await openForCopying(sourceOf(paths), flags, { signal });
    if (dataset.files.length !== 1)
      throw usageError("an index is for one TFRecord file. Run the command for each file");
    if (dataset.kind !== "tfrecord" || dataset.compression !== "none") {
      const found =
        dataset.kind === "tfrecord" ? `is compressed with ${dataset.compression}` : `is of the kind ${dataset.kind}`;
      throw new CommandError(
        BAD_INPUT,
        `an index is for an uncompressed TFRecord file, but this ${found}. Convert it with --to tfrecord first`,
      );
    }
    if (await checkOverlap(out, paths, dataset)) throw usageError(`${out} would replace the input`);
    await withWarnings(dataset, () =>
      out === "-" ? printChunks(lines(dataset)) : writeLines(dataset, out, flags.force ?? false, signal),
    );
  });
}

/** An index is no format of a dataset, so `writeDataset` does not write it. */
async function writeLines(dataset: Dataset, out: string, overwrite: boolean, signal: AbortSignal): Promise<void> {
  const file = await stageFile(out, overwrite, FAILURES);
  try {
    for await (const bytes of lines(dataset)) await file.append(bytes);
    signal.throwIfAborted();
    await file.commit();
  } catch (error) {
    await file.abort();
    throw error;
  }
}

async function* lines(dataset: Dataset): AsyncGenerator<Uint8Array> {
  let text = "";
  for await (const { offset, records } of dataset.storedElements()) {
    text += `${offset} ${records[0].length + FRAMING_BYTES}\n`;
    if (text.length < WRITE_CHARACTERS) continue;
    yield Buffer.from(text);
    text = "";
  }
  yield Buffer.from(text);
}
