// Passes the engine's output through the optional module that a format needs.
import type { FilePart } from "../dataset/run-job.js";
import { invalidArgument, namedOptions, TfDataError } from "../errors.js";
import type { ConvertOptions, OutputPlugIn } from "./options.js";

/** Stands for a plug-in until a file needs it. */
interface LazyPlugIn {
  load(): Promise<OutputPlugIn>;
}

/** `name` is the `module` of the format. */
function findPlugIn(name: string, { formats }: ConvertOptions): OutputPlugIn | LazyPlugIn {
  if (formats != null && !Array.isArray(formats))
    throw invalidArgument(`must be an array such as [${name}]`, "formats");
  const found = formats?.find((each) => (each as { name?: string } | undefined)?.name === name);
  if (found) return found as OutputPlugIn;
  throw new TfDataError("invalid-argument", `the format needs the plug-in "${name}" in \`formats\``, {
    advice: `Add import { ${name} } from "tfdata-wasm/${name}", and the option formats: [${name}]`,
    options: namedOptions("formats"),
  });
}

/** The files of one conversion that have not ended yet. */
export class PlugInFiles {
  readonly #files = new Map<string, ReturnType<OutputPlugIn["createFile"]>>();
  #input = new Uint8Array(0);

  constructor(
    readonly module: string,
    readonly isFolder: boolean,
    readonly options: ConvertOptions,
  ) {
    // A folder may turn out to have no such file.
    if (!isFolder) findPlugIn(module, options);
  }

  /** Each part is encoded before the next is made, so one buffer serves them all. */
  readonly copy = (bytes: Uint8Array): Uint8Array<ArrayBuffer> => {
    if (this.#input.length < bytes.length) this.#input = new Uint8Array(2 * bytes.length);
    this.#input.set(bytes);
    return this.#input.subarray(0, bytes.length);
  };

  async encode(part: FilePart): Promise<FilePart> {
    if (this.isFolder && !part.path.endsWith(`.${this.module}`)) return part;
    const found = findPlugIn(this.module, this.options);
    const plugIn = "load" in found ? await found.load() : found;
    const key = `${part.part}/${part.path}`;
    const file = this.#files.get(key) ?? plugIn.createFile(this.options.compression);
    this.#files.set(key, file);
    const bytes = file.write(part.bytes, part.isLast);
    if (part.isLast && this.#files.delete(key)) file.free();
    return { ...part, bytes };
  }

  free(): void {
    for (const file of this.#files.values()) file.free();
  }
}
