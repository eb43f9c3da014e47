// A .npy file that is written a few values at a time, before its shape is known.
import { appendFile, open, rename, writeFile } from "node:fs/promises";
import { type DType, type Tensor, type TypedArray, toNpy } from "tfdata-wasm";
import { BAD_INPUT, CommandError, isTfDataError } from "../exit.js";

/** The magic number, the version and the length of the header. */
const PREFIX_BYTES = 10;
/** About how much memory a `Uint8Array` object takes, apart from its content. */
const STRING_OVERHEAD_BYTES = 100;
const MAX_WRITE_BYTES = 1 << 22;

export class NpyFile {
  readonly #field: string;
  readonly #dtype: DType;
  readonly #path: string;
  /** The items that have not been written yet. A typed array has spare capacity at its end. */
  #buffer: Tensor["data"];
  #bufferedItems = 0;
  /** The size of an item. For strings it is the length of the longest so far. */
  #width: number;
  /** Each write pads its strings to its own width, so `finish` may have to pad them again. */
  readonly #writes: { width: number; bytes: number }[] = [];
  #headerBytes = 0;

  constructor(path: string, field: string, { dtype, data }: Pick<Tensor, "dtype" | "data">) {
    this.#field = field;
    this.#dtype = dtype;
    this.#path = path;
    this.#buffer = data.slice(0, 0);
    this.#width = Array.isArray(data) ? 1 : data.BYTES_PER_ELEMENT;
  }

  get bufferedBytes(): number {
    return this.#bufferedItems * (this.#width + (this.#dtype === "string" ? STRING_OVERHEAD_BYTES : 0));
  }

  add(data: Tensor["data"]): void {
    if (Array.isArray(data)) {
      for (const string of data) {
        (this.#buffer as Uint8Array[]).push(string);
        this.#width = Math.max(this.#width, string.length);
      }
    } else {
      const offset = this.#bufferedItems;
      if (offset + data.length > this.#buffer.length) this.#buffer = concatenate([this.#buffer, this.#buffer, data]);
      (this.#buffer as Float64Array).set(data as Float64Array, offset);
    }
    this.#bufferedItems += data.length;
  }

  /** `shape` is the likely shape of the whole array, for whose header room is left. */
  async flush(shape: number[]): Promise<void> {
    if (this.#headerBytes === 0) {
      const header = this.#header(shape);
      this.#headerBytes = header.length;
      await writeFile(this.#path, header);
    }
    // One long string makes all the buffered strings as long, so they are padded a limited number at a time.
    const itemsPerWrite = 2 * Math.ceil(MAX_WRITE_BYTES / 2 / this.#width);
    for (let start = 0; start < this.#bufferedItems; start += itemsPerWrite) {
      const data = this.#buffer.slice(start, Math.min(start + itemsPerWrite, this.#bufferedItems));
      const npy = this.#encode(data, [data.length / (this.#dtype.startsWith("complex") ? 2 : 1)]);
      const body = npy.subarray(headerLength(npy));
      await appendFile(this.#path, body);
      this.#writes.push({ width: Array.isArray(data) ? body.length / data.length : this.#width, bytes: body.length });
    }
    this.#bufferedItems = 0;
    if (Array.isArray(this.#buffer)) this.#buffer = [];
  }

  async finish(shape: number[], path = this.#path): Promise<void> {
    const isComplete = this.#headerBytes === 0;
    await this.flush(shape);
    const header = this.#header(shape);
    if (this.#writes.some(({ width }) => width !== this.#width) || header.length !== this.#headerBytes) {
      await writeFile(`${this.#path}~`, this.#contentWithFinalWidth(header));
      await rename(`${this.#path}~`, this.#path);
    } else if (!isComplete) await writeFile(this.#path, header, { flag: "r+" });
    if (path !== this.#path) await rename(this.#path, path);
  }

  #encode(data: Tensor["data"], shape: number[]): Uint8Array {
    try {
      return toNpy({ kind: "tensor", dtype: this.#dtype, shape, data });
    } catch (error) {
      if (!isTfDataError(error)) throw error;
      const advice = "Leave the field out with --select, or convert to jsonl";
      throw new CommandError(BAD_INPUT, `${this.#field}: ${error.message}. ${advice}`);
    }
  }

  /** Takes the header of an empty array, whose padding leaves room for more digits, and fills in the real sizes. */
  #header([rows, ...inner]: number[]): Buffer {
    const header = Buffer.from(this.#encode(this.#buffer.slice(0, 0), [0, ...inner]));
    const dict = header.toString("latin1", PREFIX_BYTES).trimEnd();
    header.write(dict.replace("(0,", `(${rows},`).replace("|S1'", `|S${this.#width}'`), PREFIX_BYTES, "latin1");
    return header;
  }

  async *#contentWithFinalWidth(header: Buffer): AsyncGenerator<Uint8Array> {
    yield header;
    const file = await open(this.#path);
    try {
      let position = this.#headerBytes;
      for (const { width, bytes } of this.#writes) {
        const { buffer } = await file.read(Buffer.alloc(bytes), 0, bytes, position);
        position += bytes;
        const step = Math.ceil(MAX_WRITE_BYTES / this.#width) * width;
        for (let start = 0; start < bytes; start += step) {
          yield padItems(buffer.subarray(start, start + step), width, this.#width);
        }
      }
    } finally {
      await file.close();
    }
  }
}

/** Joins the data of tensors that have the same dtype. */
export function concatenate(parts: Tensor["data"][]): Tensor["data"] {
  if (Array.isArray(parts[0])) return (parts as Uint8Array[][]).flat();
  const length = parts.reduce((sum, part) => sum + part.length, 0);
  const joined = new (parts[0].constructor as Float64ArrayConstructor)(length);
  let offset = 0;
  for (const part of parts as TypedArray[]) {
    joined.set(part as Float64Array, offset);
    offset += part.length;
  }
  return joined;
}

function headerLength(npy: Uint8Array): number {
  return PREFIX_BYTES + npy[PREFIX_BYTES - 2] + 256 * npy[PREFIX_BYTES - 1];
}

function padItems(items: Buffer, oldWidth: number, newWidth: number): Buffer {
  if (oldWidth === newWidth) return items;
  const padded = Buffer.alloc((items.length / oldWidth) * newWidth);
  for (let index = 0; index * oldWidth < items.length; index++) {
    items.copy(padded, index * newWidth, index * oldWidth, (index + 1) * oldWidth);
  }
  return padded;
}
