// The calls into `src/wasm/messages.rs`.
import { TfDataError, invalidArgument } from "../errors.js";
import { decodeMessage, messageInput, releaseMessageBuffers, throwMessageError } from "../generated/core.js";
import { classOf, viewOfBytes } from "../sources/memory.js";
import { callWasm, wasmBytes } from "../wasm/runtime.js";
import { seek } from "./tape-reader.js";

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

/** Passes on an address from WebAssembly, unless it stands for an error. Offsets in that count from `start`. */
export function checked(address: number, start = 0): number {
  if (address === 0) throwMessageError(start);
  return address;
}

/** Copies `input` in, makes a `call` on it, and has `read` take the answer from the tape. */
export function exchange<Answer>(
  input: Uint8Array,
  call: (length: number) => number,
  read: () => Answer,
  start = 0,
): Answer {
  const { length } = input;
  if (length > MAX_BYTES) throw tooLarge();
  return callWasm(() => {
    try {
      const address = checked(messageInput(length));
      if (length > 0) wasmBytes().set(input, address);
      seek(checked(call(length), start));
      return read();
    } finally {
      if (length > KEPT_BYTES) releaseMessageBuffers();
    }
  });
}

/** `start` is the place of `bytes` in a longer input. */
export type Decoder<Message> = (bytes: Uint8Array, start?: number) => Message;

export function decoder<Message>(index: number, read: () => Message): Decoder<Message> {
  const call = (length: number) => decodeMessage(index, length);
  return (bytes, start) => exchange(bytes, call, read, start);
}
