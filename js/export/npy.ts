import { invalidArgument } from "../errors.js";
import { encodeNpy } from "../generated/core.js";
import { checkTensor } from "../values/check.js";
import type { Tensor } from "../values/types.js";
import { ValueWriter } from "../values/value-writer.js";
import { callWasm } from "../wasm/runtime.js";

/**
 * Returns the bytes of a `.npy` file. A dtype that NumPy lacks is widened without loss: a narrow float to float32, and
 * an integer of 2 or 4 bits to one byte.
 *
 * Strings become fixed-width bytes, and one that ends in a zero byte is refused, since NumPy would drop that.
 *
 * @example
 * const bytes = toNpy(tensor([[1, 2], [3, 4]]));
 */
export function toNpy(tensor: Tensor): Uint8Array<ArrayBuffer> {
  if (tensor?.kind !== "tensor")
    throw invalidArgument("must be a dense tensor. Convert a ragged or sparse tensor with toDense()", "tensor");
  const values = new ValueWriter();
  values.value(checkTensor(tensor, "tensor"));
  return callWasm(() => encodeNpy(values.words, values.bytes)) as Uint8Array<ArrayBuffer>;
}
