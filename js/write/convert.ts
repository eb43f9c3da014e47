// Runs the engine's conversion of one or more datasets. Every writer and export is built on this.
import { EngineDataset, type RunOptions, engineOf } from "../dataset/engine-dataset.js";
import type { ContainerFormat } from "../dataset/formats.js";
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
  "array-record": tfRecordInput,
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

export type ConversionPass = RunOptions & { onNote?: (note: string) => void };

/** What a format that has splits may need to know of its output. */
export interface OutputNames {
  /** One for each input. By default an input keeps the name of the split that it was opened as. */
  splits?: string[];
  /** The last part of the target's path. */
  folder?: string;
}

/** The name of a split that has no other. */
const DEFAULT_SPLIT = "train";

/** One output, whose inputs all get one schema. It must be freed. */
export class Conversion {
  readonly #inputs: EngineDataset[];
  readonly #options: ConvertOptions;
  readonly #core: Handle<CoreConversion>;

  private constructor(inputs: EngineDataset[], options: ConvertOptions, core: Handle<CoreConversion>) {
    this.#inputs = inputs;
    this.#options = options;
    this.#core = core;
  }

  /** Rejects if the format refuses a name. It reads no element. */
  static async start(
    inputs: EngineDataset[],
    options: ConvertOptions & { isShown?: boolean },
    { splits, folder }: OutputNames,
    signal: AbortSignal | undefined,
  ): Promise<Conversion> {
    const { roundFloats, flatten, plain } = options;
    const complete = { ...options, roundFloats: !!roundFloats, flatten: !!flatten, plain: !!plain };
    const coreOptions = {
      ...complete,
      ...coreRecordOptions(options),
      schema: JSON.stringify(options.schema ?? undefined),
    };
    const names = splits ?? inputs.map(({ source }) => source.description.split ?? DEFAULT_SPLIT);
    const cores = await Promise.all(inputs.map(({ core }) => core.get(signal)));
    const datasets = cores.map((core) => core.use((dataset) => dataset.share()));
    return new Conversion(inputs, options, new Handle(() => new CoreConversion(coreOptions, datasets, names, folder)));
  }

  /** The folder inside the target that is written, if the rest of the target stays as it is. */
  get subfolder(): string | undefined {
    return this.#core.use((core) => core.subfolder());
  }

  /** Whether an existing file of the format is one that this output may replace. */
  owns(path: string): boolean {
    return this.#core.use((core) => core.owns(path));
  }

  /** Reads the inputs only as fast as the parts are taken. Returns the count of each. */
  async *run(pass: ConversionPass): AsyncGenerator<FilePart, number[]> {
    const [inputs, options, conversion] = [this.#inputs, this.#options, this.#core];
    const format = outputFormats().find(({ name }) => name === options.format);
    const files = format?.module ? new PlugInFiles(format.module, format.isFolder, options) : undefined;
    try {
      // The parts of one split are written in one pass.
      const isOneSplit = inputs.every(({ split }) => split && split === inputs[0].split);
      const groupSize = isOneSplit ? inputs.length : 1;
      for (const [part, input] of groupSize < inputs.length ? inputs.entries() : [])
        await input.compute(() => conversion.use((core) => core.inspect(part)), pass);
      const counts: number[] = [];
      for (let first = 0; first < inputs.length; first += groupSize) {
        const start = () => conversion.use((core) => core.write(first, first + groupSize));
        const parts = inputs[first].run<number[], FilePart>(start, {
          ...pass,
          codecs: codecsIn(options),
          copy: files && !files.isFolder ? files.copy : pass.copy,
        });
        try {
          let next;
          while (!(next = await parts.next()).done) {
            const part = files ? await files.encode(next.value) : next.value;
            if (part.bytes.length > 0 || part.isLast) yield part;
          }
          counts.push(...next.value);
        } finally {
          await parts.return([]);
        }
      }
      for (const note of conversion.use((core) => core.notes())) pass.onNote?.(note);
      return counts;
    } finally {
      files?.free();
    }
  }

  free(): void {
    this.#core.free();
  }
}

function codecsIn({ formats }: ConvertOptions): ContainerFormat | undefined {
  if (formats != null && !Array.isArray(formats)) throw invalidArgument("must be an array of plug-ins", "formats");
  return formats?.find((each?: { name: string }) => each?.name === "array-record") as ContainerFormat | undefined;
}

/** Runs a conversion that has no target. Returns the count of each input. */
export async function* convert(
  inputs: EngineDataset[],
  options: ConvertOptions & { isShown?: boolean },
  pass: ConversionPass = {},
): AsyncGenerator<FilePart, number[]> {
  const conversion = await Conversion.start(inputs, options, {}, pass.signal);
  try {
    return yield* conversion.run(pass);
  } finally {
    conversion.free();
  }
}
