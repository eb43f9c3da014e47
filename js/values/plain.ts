// Values as everyday JavaScript.
import { TfDataError, invalidArgument } from "../errors.js";
import { setOwn } from "../objects.js";
import { ARRAY_TYPES, itemsPerValue } from "./dtypes.js";
import { numbersOf } from "./numbers.js";
import type { Leaf, Ragged, Tensor, TypedArray, Value } from "./types.js";

/** What `toPlain` gives. Bytes stand for a string that is not UTF-8. */
export type Plain = number | bigint | boolean | string | Uint8Array | null | Plain[] | { [key: string]: Plain };

export interface PlainOptions {
  /** `number` gives 64-bit integers as numbers, and refuses one that would round. */
  int64?: "bigint" | "number";
}

// Past these, one call would exhaust a default JavaScript heap, which no `catch` survives.
const MAX_VALUES = 2 ** 26;
const MAX_ARRAYS = 2 ** 24;
const MAX_DEPTH = 200;

const utf8 = /* @__PURE__ */ new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** The string that these bytes spell, or the bytes where they are not UTF-8. */
export function textOrBytes(bytes: Uint8Array): string | Uint8Array {
  try {
    return utf8.decode(bytes);
  } catch {
    return bytes;
  }
}

/** Gives nested arrays, numbers, booleans, and strings where the bytes are UTF-8. */
export function toPlain(value: Value, options?: PlainOptions): Plain {
  const int64 = options?.int64 ?? "bigint";
  if (int64 !== "bigint" && int64 !== "number") throw invalidArgument('must be "bigint" or "number"', "int64");
  return new Conversion(int64 === "number").value(value);
}

class Conversion {
  readonly #int64AsNumber: boolean;
  /** The way to the value in hand, for errors. */
  readonly #steps: (string | number)[] = [];
  #values = 0;
  #arrays = 0;

  constructor(int64AsNumber: boolean) {
    this.#int64AsNumber = int64AsNumber;
  }

  value(value: unknown): Plain {
    // What is plain already, such as the fields of a decoded message, stays as it is.
    if (typeof value === "bigint") return this.#integer(value);
    if (typeof value === "number" || typeof value === "string" || typeof value === "boolean") return value;
    if (value === null || value instanceof Uint8Array) return value;
    if (Array.isArray(value)) return value.map((item, index) => this.#inner(index, item));
    if (Object.prototype.toString.call(value) !== "[object Object]") {
      this.#refuse(value instanceof Promise ? "is a Promise: await it first" : "is not a tensor, an array or a dict");
    }
    const leaf = value as Leaf;
    switch (leaf.kind) {
      case "tensor":
        return this.#tensor(leaf);
      case "ragged":
        return this.#ragged(leaf);
      case "sparse":
        return this.#dict({ indices: leaf.indices, values: leaf.values, denseShape: leaf.denseShape });
      case "optional":
        return this.value(leaf.value);
      default:
        return this.#dict(value as Record<string, unknown>);
    }
  }

  #dict(dict: Record<string, unknown>): Plain {
    const plain: Record<string, Plain> = {};
    for (const key of Object.keys(dict)) setOwn(plain, key, this.#inner(key, dict[key]));
    return plain;
  }

  #inner(step: string | number, value: unknown): Plain {
    if (this.#steps.push(step) > MAX_DEPTH)
      throw invalidArgument(`is over ${MAX_DEPTH} deep, or holds itself`, "value");
    const plain = this.value(value);
    this.#steps.pop();
    return plain;
  }

  #tensor(tensor: Tensor): Plain {
    const shape = this.#shapeOf(tensor);
    /** How many arrays each level has, and lastly how many values there are. */
    const counts = [1];
    for (const size of shape) counts.push(counts[counts.length - 1] * size);
    const valueCount = counts.pop() as number;
    this.#values += valueCount;
    for (const count of counts) this.#arrays += count;
    if (!(this.#values <= MAX_VALUES && this.#arrays <= MAX_ARRAYS)) this.#refuseSize(tensor);
    if (tensor.data.length !== valueCount) {
      this.#refuse(
        `the shape [${tensor.shape.join(", ")}] needs ${valueCount} items, but data has ${tensor.data.length}`,
      );
    }

    let level = this.#items(tensor);
    if (shape.length === 0) return level[0];
    for (let depth = shape.length - 1; depth > 0; depth--) {
      level = grouped(level, counts[depth], (row) => row * shape[depth]);
    }
    return level;
  }

  /** With a last dimension of 2 for complex numbers. */
  #shapeOf(tensor: Tensor): number[] {
    const { dtype, shape, data } = tensor ?? {};
    if (!Object.hasOwn(ARRAY_TYPES, dtype)) this.#refuse(`"${dtype}" is not a dtype`);
    if (!Array.isArray(shape) || !shape.every((size) => Number.isInteger(size) && size >= 0)) {
      this.#refuse("a tensor's shape must be an array of sizes");
    }
    if (!(ARRAY_TYPES[dtype] ? ArrayBuffer.isView(data) : Array.isArray(data))) {
      this.#refuse(`the data of a ${dtype} tensor must be a ${ARRAY_TYPES[dtype]?.name ?? "list of Uint8Arrays"}`);
    }
    return itemsPerValue(dtype) === 2 ? [...shape, 2] : shape;
  }

  #items({ dtype, data }: Tensor): Plain[] {
    if (Array.isArray(data)) return data.map(textOrBytes);
    const numbers = numbersOf(dtype, data);
    const items = new Array<Plain>(numbers.length);
    for (let index = 0; index < items.length; index++) {
      const item = numbers[index];
      items[index] = typeof item === "bigint" ? this.#integer(item) : dtype === "bool" ? item !== 0 : item;
    }
    return items;
  }

  #integer(integer: bigint): number | bigint {
    if (!this.#int64AsNumber) return integer;
    const number = Number(integer);
    if (!Number.isSafeInteger(number)) {
      this.#refuse(`${integer} is too large to be safe as a number. Leave out int64: "number" to get bigints`);
    }
    return number;
  }

  #ragged({ values, rowSplits }: Ragged): Plain {
    let level = this.#tensor(values);
    if (!Array.isArray(rowSplits)) this.#refuse("rowSplits must be an array of tensors");
    for (const tensor of rowSplits.toReversed()) {
      const [length] = this.#shapeOf(tensor);
      if ((this.#arrays += length) > MAX_ARRAYS) this.#refuseSize(tensor);
      const splits = tensor.data as TypedArray;
      const rises = splits.every((split, row) => (row === 0 ? Number(split) === 0 : split >= splits[row - 1]));
      if (!Array.isArray(level) || !rises || Number(splits.at(-1)) !== level.length) {
        this.#refuse("row splits must rise from 0 to the number of values");
      }
      level = grouped(level, splits.length - 1, (row) => Number(splits[row]));
    }
    return level;
  }

  #refuseSize({ shape }: Tensor): never {
    this.#refuse(
      `with a tensor of shape [${shape.join(", ")}], toPlain would build more than ${MAX_VALUES} values or ` +
        `${MAX_ARRAYS} arrays. Use the tensor's data and shape as they are`,
      "limit",
    );
  }

  #refuse(cause: string, code: "invalid-argument" | "limit" = "invalid-argument"): never {
    const field = this.#steps.reduce<string>(fieldPath, "") || undefined;
    throw new TfDataError(code, `${field ?? "value"}: ${cause}`, { field });
  }
}

/** Extends a path such as `meta[1].weight`. */
export function fieldPath(parent: string, step: string | number): string {
  return typeof step === "number" ? `${parent}[${step}]` : parent ? `${parent}.${step}` : step;
}

function grouped(items: Plain[], rowCount: number, startOf: (row: number) => number): Plain[] {
  const rows = new Array<Plain>(rowCount);
  for (let row = 0; row < rowCount; row++) rows[row] = items.slice(startOf(row), startOf(row + 1));
  return rows;
}
