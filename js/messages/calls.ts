// The calls into `src/wasm/messages.rs`.
import { TfDataError, invalidArgument } from "../errors.js";
import { messageInput, releaseMessageBuffers, throwMessageError } from "../generated/core.js";
import { classOf, viewOfBytes } from "../type-checks.js";
import { callWasm, toTfDataError, wasmBytes } from "../wasm/runtime.js";
import { seek } from "./buffer-reader.js";

/** Protobuf's own limit. */
export const MAX_BYTES = 2 ** 31 - 1;

/** After a larger input, the buffers are given back. */
export const KEPT_BYTES = 1 << 20;

export function bytesArgument(value: unknown): Uint8Array {
  const bytes = value instanceof Uint8Array ? value : viewOfBytes(value);
  if (!bytes) throw invalidArgument(`expected bytes (a typed array, ArrayBuffer or DataView), got ${classOf(value)}`);
  return bytes;
}

export function tooLarge(): TfDataError {
  return new TfDataError("limit", "a message must be smaller than 2 GiB");
}

/** Passes on an address from WebAssembly, unless it is 0, which signals an error. */
function checked(address: number, start: number): number {
  if (address === 0) throwMessageError(start);
  return address;
}

/**
 * Copies `input` in, makes a `call` on it, and has `read` take the answer from the buffer.
 * `start` is the place of `input` in a longer one. It does `callWasm`'s work itself, to save making a closure.
 */
export function exchange<Answer>(
  input: Uint8Array,
  call: (length: number, type: number) => number,
  read: () => Answer,
  type = 0,
  start = 0,
): Answer {
  const { length } = input;
  try {
    if (length > MAX_BYTES) throw tooLarge();
    wasmBytes(); // Starts the module.
    const address = checked(messageInput(length), 0);
    if (length > 0) wasmBytes().set(input, address);
    seek(checked(call(length, type), start));
    return read();
  } catch (thrown) {
    throw toTfDataError(thrown);
  } finally {
    if (length > KEPT_BYTES) callWasm(releaseMessageBuffers);
  }
}

export type Decoder<Message> = (bytes: Uint8Array, start?: number) => Message;
