// A .npy file that grows by rows.
import { appendFile, open, rename, writeFile } from "node:fs/promises";
import { type Tensor, toNpy } from "tfdata-wasm";
import { BAD_INPUT, CommandError, isTfDataError } from "./exit.js";

/** The magic, the version and the header's length. */
const PREFIX_BYTES = 10;
const ROW_OVERHEAD = 200;
const COPY_BYTES = 1 << 22;

export class NpyFile {
  rows = 0;
  readonly #path: string;
  readonly #field: string;
  readonly #first: Tensor;
  #held: Tensor[] = [];
  #heldValues = 0;
  /** The bytes of the longest value so far. */
  #width = 1;
  /** Strings are padded to the longest so far, so the file holds runs of rising width until `finish`. */
  readonly #runs: { width: number; bytes: number }[] = [];
  #headerBytes = 0;

  constructor(path: string, field: string, first: Tensor) {
    this.#path = path;
    this.#field = field;
    this.#first = first;
  }

  /** Gives about how many bytes wait for `flush`. */
  add(row: Tensor): number {
    if (!Array.isArray(row.data)) this.#width = row.data.BYTES_PER_ELEMENT;
    else for (const string of row.data) this.#width = Math.max(this.#width, string.length);
    this.rows++;
    this.#heldValues += row.data.length;
    return this.#held.push(row) * ROW_OVERHEAD + this.#heldValues * this.#width;
  }

  async flush(): Promise<void> {
    const rows = this.#held.splice(0);
    this.#heldValues = 0;
    // One long string widens all that wait with it.
    const step = Math.ceil(COPY_BYTES / (this.#first.data.length * this.#width + 1));
    for (let start = 0; start < rows.length; start += step) await this.#append(rows.slice(start, start + step));
  }

  async finish(): Promise<void> {
    await this.flush();
    const header = this.#header();
    if (this.#runs.some(({ width }) => width !== this.#width) || header.length !== this.#headerBytes) {
      await writeFile(`${this.#path}~`, this.#repadded(header));
      await rename(`${this.#path}~`, this.#path);
    } else await writeFile(this.#path, header, { flag: "r+" });
  }

  async #append(rows: Tensor[]): Promise<void> {
    const npy = this.#encode(rows);
    const body = npy.subarray(headerLength(npy));
    await appendFile(this.#path, this.#headerBytes ? body : npy);
    this.#headerBytes ||= headerLength(npy);
    const values = rows.length * this.#first.data.length;
    const width = this.#first.dtype === "string" && values > 0 ? body.length / values : this.#width;
    this.#runs.push({ width, bytes: body.length });
  }

  #encode(rows: Tensor[]): Uint8Array {
    const { dtype, shape, data: model } = this.#first;
    let data: Tensor["data"];
    if (Array.isArray(model)) data = rows.flatMap((row) => row.data as Uint8Array[]);
    else {
      data = new (model.constructor as Float64ArrayConstructor)(rows.length * model.length);
      for (const [at, row] of rows.entries()) data.set(row.data as Float64Array, at * model.length);
    }
    try {
      return toNpy({ kind: "tensor", dtype, shape: [rows.length, ...shape], data });
    } catch (error) {
      if (!isTfDataError(error)) throw error;
      throw new CommandError(
        BAD_INPUT,
        `${this.#field}: ${error.message}. Leave it out with --select, or convert to jsonl`,
      );
    }
  }

  /** The header of an empty array, with the true sizes put in the room that it leaves for them. */
  #header(): Buffer {
    const empty = Buffer.from(this.#encode([]));
    const dict = empty.toString("latin1", PREFIX_BYTES).trimEnd();
    const filled = dict.replace("(0,", `(${this.rows},`).replace("|S1'", `|S${this.#width}'`);
    empty.write(filled, PREFIX_BYTES, "latin1");
    return empty;
  }

  async *#repadded(header: Buffer): AsyncGenerator<Uint8Array> {
    yield header;
    const file = await open(this.#path);
    try {
      let position = this.#headerBytes;
      for (const { width, bytes } of this.#runs) {
        const { buffer: run } = await file.read(Buffer.alloc(bytes), 0, bytes, position);
        position += bytes;
        const step = Math.ceil(COPY_BYTES / this.#width) * width;
        for (let start = 0; start < bytes; start += step) {
          yield widened(run.subarray(start, start + step), width, this.#width);
        }
      }
    } finally {
      await file.close();
    }
  }
}

function headerLength(npy: Uint8Array): number {
  return PREFIX_BYTES + npy[PREFIX_BYTES - 2] + 256 * npy[PREFIX_BYTES - 1];
}

function widened(values: Buffer, from: number, to: number): Buffer {
  if (from === to) return values;
  const wider = Buffer.alloc((values.length / from) * to);
  for (let index = 0; index * from < values.length; index++) {
    values.copy(wider, index * to, index * from, (index + 1) * from);
  }
  return wider;
}
