// Detects what a string value contains.
import { invalidArgument } from "../errors.js";
import { contentOf } from "../generated/core.js";
import { isBytes } from "../values/check.js";
import { callWasm } from "../wasm/runtime.js";

/** What a string value contains. `tensor` is the output of `tf.io.serialize_tensor`. */
export type StringContent =
  | "text"
  | "binary"
  | "jpeg"
  | "png"
  | "gif"
  | "webp"
  | "bmp"
  | "wav"
  | "flac"
  | "ogg"
  | "mp3"
  | "mp4"
  | "npy"
  | "tensor";

/**
 * Detects what a string value contains, by the rule that `summary()` uses.
 *
 * Valid UTF-8 with no control characters other than white space and escape is `text`, whatever it starts with.
 * Other bytes are identified by their signature, without being decoded, and are `binary` if they have none.
 */
export function detectContent(bytes: Uint8Array): StringContent {
  if (!isBytes(bytes)) throw invalidArgument("must be a Uint8Array", "bytes");
  return callWasm(() => contentOf(bytes) as StringContent);
}
