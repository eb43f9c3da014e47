// Values as everyday JavaScript.
import { invalidArgument } from "../errors.js";
import { setOwn } from "../objects.js";
import { checkRagged, checkTensor, countOf, isBytes, limitError } from "./check.js";
import { describe, describeShape, fieldPath, isRecord, leafKind } from "./describe.js";
import { itemsPerValue } from "./dtypes.js";
import { numbersOf } from "./numbers.js";
import type { Optional, Ragged, Sparse, Tensor, Value } from "./types.js";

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

/**
 * Gives nested arrays, numbers, booleans, and strings where the bytes are UTF-8.
 *
 * A sparse tensor gives `{ indices, values, denseShape }`, an optional its value or `null`, and a complex number `[re,
 * im]`. A float is exact, so the float32 that is nearest to 0.1 is 0.10000000149011612. One call builds at most 2²⁶
 * values and 2²⁴ arrays.
 *
 * @example
 * console.log(toPlain(tensor([[1n, 2n]]), { int64: "number" })); // [[1, 2]]
 */
export function toPlain(value: Value, options?: PlainOptions): Plain {
  const int64 = options?.int64 ?? "bigint";
  if (int64 !== "bigint" && int64 !== "number") throw invalidArgument('must be "bigint" or "number"', "int64");
  return new Conversion(int64 === "number").value(value, "", 0);
}

class Conversion {
  readonly #int64AsNumber: boolean;
  #values = 0;
  #arrays = 0;

  constructor(int64AsNumber: boolean) {
    this.#int64AsNumber = int64AsNumber;
  }

  value(value: unknown, path: string, depth: number): Plain {
    if (depth > MAX_DEPTH) throw invalidArgument(`is nested more than ${MAX_DEPTH} deep, or holds itself`, "value");
    // What is plain already, such as the fields of a decoded message, stays as it is.
    if (typeof value === "bigint") return this.#integer(value, path);
    if (typeof value === "number" || typeof value === "string" || typeof value === "boolean") return value;
    switch (leafKind(value)) {
      case "tensor":
        return this.#tensor(checkTensor(value, path), path);
      case "ragged":
        return this.#ragged(value as Ragged, path);
      case "sparse": {
        const { indices, values, denseShape } = value as Sparse;
        return this.value({ indices, values, denseShape }, path, depth);
      }
      case "optional":
        return this.value((value as Optional).value, path, depth + 1);
    }
    if (value === null || isBytes(value)) return value;
    if (Array.isArray(value)) return value.map((item, index) => this.value(item, fieldPath(path, index), depth + 1));
    if (!isRecord(value)) {
      throw invalidArgument(`must be a tensor, an array or a dict, but is ${describe(value)}`, path || "value");
    }
    const plain: Record<string, Plain> = {};
    for (const key of Object.keys(value)) setOwn(plain, key, this.value(value[key], fieldPath(path, key), depth + 1));
    return plain;
  }

  #tensor(tensor: Tensor, path: string): Plain {
    const shape = itemsPerValue(tensor.dtype) === 2 ? [...tensor.shape, 2] : tensor.shape;
    const arraysByDepth = shape.map((_, depth) => countOf(shape.slice(0, depth)));
    for (const count of arraysByDepth) this.#arrays += count;
    this.#values += tensor.data.length;
    this.#checkSize(tensor, path);

    let level = this.#items(tensor, path);
    for (let depth = shape.length - 1; depth > 0; depth--) {
      level = grouped(level, arraysByDepth[depth], (row) => row * shape[depth]);
    }
    return shape.length === 0 ? level[0] : level;
  }

  #items({ dtype, data }: Tensor, path: string): Plain[] {
    if (Array.isArray(data)) return data.map(textOrBytes);
    const numbers = numbersOf(dtype, data);
    const items = new Array<Plain>(numbers.length);
    for (let index = 0; index < items.length; index++) {
      const item = numbers[index];
      items[index] = typeof item === "bigint" ? this.#integer(item, path) : dtype === "bool" ? item !== 0 : item;
    }
    return items;
  }

  #integer(integer: bigint, path: string): number | bigint {
    if (!this.#int64AsNumber) return integer;
    const number = Number(integer);
    if (Number.isSafeInteger(number)) return number;
    throw invalidArgument(`${integer} is not safe as a number. Leave out int64: "number" to get bigints`, path);
  }

  #ragged(ragged: Ragged, path: string): Plain {
    checkRagged(ragged, path);
    let level = this.#tensor(ragged.values, path) as Plain[];
    for (const splits of ragged.rowSplits.toReversed()) {
      this.#arrays += splits.data.length;
      this.#checkSize(splits, path);
      level = grouped(level, splits.data.length - 1, (row) => Number(splits.data[row]));
    }
    return level;
  }

  #checkSize({ shape }: Tensor, path: string): void {
    if (this.#values <= MAX_VALUES && this.#arrays <= MAX_ARRAYS) return;
    throw limitError(
      `with a tensor of shape ${describeShape(shape)}, toPlain would build more than ${MAX_VALUES} values or ` +
        `${MAX_ARRAYS} arrays. Use the tensor's data and shape as they are`,
      path,
    );
  }
}

function grouped(items: Plain[], rowCount: number, startOf: (row: number) => number): Plain[] {
  const rows = new Array<Plain>(rowCount);
  for (let row = 0; row < rowCount; row++) rows[row] = items.slice(startOf(row), startOf(row + 1));
  return rows;
}
