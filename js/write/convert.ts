// Runs the engine's conversion of one or more datasets. Every writer and export is built on this.
import { EngineDataset, type RunOptions, engineOf } from "../dataset/engine-dataset.js";
import { datasetOfRows } from "../dataset/iterable.js";
import type { Rows } from "../dataset/rows.js";
import type { FilePart } from "../dataset/run-job.js";
import { invalidArgument } from "../errors.js";
import { CoreConversion } from "../generated/core.js";
import { Handle, toProblem } from "../wasm/runtime.js";
import { outputFormats } from "./format-table.js";
import type { ConvertOptions } from "./options.js";
import { PlugInFiles } from "./plug-in.js";
import { coreRecordOptions, savedDatasetInput, tfRecordInput } from "./record-input.js";
import type { Engine } from "./shared-engine.js";

/** The formats that take an iterable's items in their own way, as when they make tensors of plain values. */
const INPUTS: Record<string, ((rows: Rows, options: ConvertOptions) => EngineDataset) | undefined> = {
  tfrecord: tfRecordInput,
  "saved-dataset": savedDatasetInput,
};

export function inputOf(source: Rows, options?: ConvertOptions): EngineDataset {
  return (options && INPUTS[options.format]?.(source, options)) ?? engineOf(source) ?? datasetOfRows(source);
}

/** What the optional entry points use of this one. */
export const engine: Engine = {
  owns: (source) => engineOf(source) instanceof EngineDataset,
  async *convert(source, options, pass) {
    return (yield* convert([inputOf(source, options)], options, pass))[0];
  },
  async verifyPictures(dataset, pass) {
    const own = engineOf(dataset);
    if (!own) throw invalidArgument("must be a dataset that open() returned", "dataset");
    const [pictures, found] = await own.compute<[number, [unknown, string][]]>((core) => core.verifyPictures(), pass);
    return { pictures, problems: found.map(([problem, field]) => ({ ...toProblem(problem), field })) };
  },
};

/** Reads the inputs only as fast as the parts are taken. They all get one schema. Returns the count of each. */
export async function* convert(
  inputs: EngineDataset[],
  options: ConvertOptions & { isShown?: boolean },
  pass: RunOptions & { onNote?: (note: string) => void } = {},
): AsyncGenerator<FilePart, number[]> {
  const { roundFloats, flatten, plain } = options;
  const complete = { ...options, roundFloats: !!roundFloats, flatten: !!flatten, plain: !!plain };
  const format = outputFormats().find(({ name }) => name === options.format);
  const files = format?.module ? new PlugInFiles(format.module, format.isFolder, options) : undefined;
  const conversion = new Handle(() => new CoreConversion({ ...complete, ...coreRecordOptions(options) }));
  try {
    // The parts of one split are written in one pass.
    const isOneSplit = inputs.every(({ split }) => split && split === inputs[0].split);
    const groups = isOneSplit ? [inputs] : inputs.map((input) => [input]);
    for (const [input] of groups.length > 1 ? groups : [])
      await input.compute((core) => conversion.use((own) => own.inspect(core)), pass);
    const counts: number[] = [];
    for (const group of groups) {
      const cores = await Promise.all(group.map(({ core }) => core.get(pass.signal)));
      const start = () => conversion.use((own) => own.write(cores.map((core) => core.use((part) => part.share()))));
      const parts = group[0].run<number[], FilePart>(start, {
        ...pass,
        copy: files && !files.isFolder ? files.copy : pass.copy,
      });
      try {
        let next;
        while (!(next = await parts.next()).done) {
          const part = files ? await files.encode(next.value) : next.value;
          if (part.bytes.length > 0 || part.isLast) yield { ...part, part: counts.length + part.part };
        }
        counts.push(...next.value);
      } finally {
        await parts.return([]);
      }
    }
    for (const note of conversion.use((own) => own.notes())) pass.onNote?.(note);
    return counts;
  } finally {
    files?.free();
    conversion.free();
  }
}
