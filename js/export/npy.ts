// Writes a tensor in NumPy's .npy format, version 1.0.
import { TfDataError, invalidArgument } from "../errors.js";
import { ARRAY_TYPES, itemsPerValue } from "../values/dtypes.js";
import { numbersOf } from "../values/numbers.js";
import type { DType, Tensor, TypedArray } from "../values/types.js";

const MAGIC = [0x93, 0x4e, 0x55, 0x4d, 0x50, 0x59, 1, 0];
const PREFIX_BYTES = MAGIC.length + 2;
const ALIGNMENT = 64;
/** NumPy leaves this much room for the first size, so that rows can be appended in place. */
const GROWTH_DIGITS = 21;
const MAX_RANK = 64;
const MAX_PADDED_BYTES = 2 ** 31;

/**
 * Returns the bytes of a `.npy` file. A dtype that NumPy lacks is widened without loss: a narrow float to float32, and
 * an integer of 2 or 4 bits to one byte.
 */
export function toNpy(tensor: Tensor): Uint8Array<ArrayBuffer> {
  checkDense(tensor);
  const { descr, bytes } = Array.isArray(tensor.data)
    ? encodeStrings(tensor.data)
    : encodeNumbers(tensor.dtype, tensor.data);
  const { shape } = tensor;
  const sizes = shape.length === 1 ? `${shape[0]},` : shape.join(", ");
  const dict = `{'descr': '${descr}', 'fortran_order': False, 'shape': (${sizes}), }`;
  const room = shape.length > 0 ? GROWTH_DIGITS - String(shape[0]).length : 0;
  const start = Math.ceil((PREFIX_BYTES + dict.length + room + 1) / ALIGNMENT) * ALIGNMENT;
  const header = `${dict.padEnd(start - PREFIX_BYTES - 1)}\n`;

  const file = new Uint8Array(start + bytes.length);
  file.set([...MAGIC, header.length & 0xff, header.length >> 8]);
  new TextEncoder().encodeInto(header, file.subarray(PREFIX_BYTES));
  file.set(bytes, start);
  return file;
}

function checkDense(tensor: Tensor): void {
  if (tensor?.kind !== "tensor") {
    throw invalidArgument("must be a dense tensor. Convert a ragged or sparse tensor with toDense()", "tensor");
  }
  const { dtype, shape, data } = tensor;
  const arrayType = dtype === "string" ? Array : Object.hasOwn(ARRAY_TYPES, dtype) && ARRAY_TYPES[dtype];
  if (!arrayType || !(data instanceof arrayType))
    throw invalidArgument(`its data is not the right kind of array for ${dtype}`, "tensor");
  const isShape = Array.isArray(shape) && shape.every((size) => Number.isSafeInteger(size) && size >= 0);
  if (!isShape || shape.reduce((count, size) => count * size, itemsPerValue(dtype)) !== data.length) {
    throw invalidArgument(`its shape does not match its ${data.length} items`, "tensor");
  }
  if (shape.length > MAX_RANK) throw new TfDataError("unsupported", `NumPy allows at most ${MAX_RANK} dimensions`);
}

function encodeNumbers(dtype: DType, data: TypedArray): { descr: string; bytes: Uint8Array } {
  const isFloat = dtype.includes("float");
  let items = data;
  if (isFloat && !/^float(16|32|64)$/.test(dtype)) items = Float32Array.from(numbersOf(dtype, data) as Float32Array);
  else if (/int[24]$/.test(dtype)) items = Int8Array.from(numbersOf(dtype, data) as Int8Array);
  const size = items.BYTES_PER_ELEMENT * itemsPerValue(dtype);
  const letter = isFloat ? "f" : dtype === "bool" ? "b" : dtype.replace(/^q/, "")[0];
  return {
    descr: `${size === 1 ? "|" : "<"}${letter}${size}`,
    bytes: new Uint8Array(items.buffer, items.byteOffset, items.byteLength),
  };
}

/** NumPy's byte strings all have the same width, and it treats zeros at the end as padding. */
function encodeStrings(strings: Uint8Array[]): { descr: string; bytes: Uint8Array } {
  if (strings.some((string) => string.at(-1) === 0)) {
    throw new TfDataError("unsupported", "a string ends in a zero byte, which NumPy would drop");
  }
  const width = strings.reduce((longest, string) => Math.max(longest, string.length), 1);
  if (width * strings.length > MAX_PADDED_BYTES) {
    throw new TfDataError("limit", `${strings.length} strings padded to ${width} bytes each would be over 2 GiB`);
  }
  const bytes = new Uint8Array(width * strings.length);
  strings.forEach((string, index) => bytes.set(string, index * width));
  return { descr: `|S${width}`, bytes };
}
