// Messages in a row, each behind its length as a varint.
import { type ErrorCode, TfDataError, invalidArgument } from "../errors.js";
import { classOf } from "../type-checks.js";
import { SequentialReader } from "../io/sources/reader.js";
import { type ByteStream, isStream, streamFile } from "../io/sources/stream.js";
import type { Decoder } from "./calls.js";

const MAX_VARINT_BYTES = 10;
/** A stream cannot show that a length is a lie, other than by filling memory. */
const MAX_STREAMED_BYTES = 2 ** 30;
const READ_BYTES = 1 << 20;

/** Where a message's own bytes lie. They may not have arrived yet. */
interface Frame {
  start: number;
  end: number;
}

function errorAt(code: ErrorCode, offset: number, cause: string): TfDataError {
  return new TfDataError(code, `at byte ${offset}: ${cause}`, { offset });
}

/** `undefined` where the bytes end inside the length. `base` is their place in the whole input. */
function frameAt(bytes: Uint8Array, at: number, base: number): Frame | undefined {
  let length = 0;
  for (let index = 0, scale = 1; at + index < bytes.length; index++, scale *= 128) {
    const byte = bytes[at + index];
    length += (byte & 0x7f) * scale;
    if (byte < 0x80) return { start: at + index + 1, end: at + index + 1 + length };
    if (index === MAX_VARINT_BYTES - 1) throw errorAt("malformed", base + at, "a message's length does not end");
  }
  return undefined;
}

function cut(frame: Frame | undefined, available: number, offset: number): TfDataError {
  const where = frame
    ? `inside a message of ${frame.end - frame.start} bytes, after ${available - frame.start}`
    : "before a message's length is complete";
  return errorAt("truncated", offset, `the input ends ${where}`);
}

export function withLength(message: Uint8Array): Uint8Array<ArrayBuffer> {
  const varint = [];
  let rest = message.length;
  for (; rest > 0x7f; rest >>>= 7) varint.push((rest & 0x7f) | 0x80);
  varint.push(rest);
  const delimited = new Uint8Array(varint.length + message.length);
  delimited.set(varint);
  delimited.set(message, varint.length);
  return delimited;
}

/** `bytesRead` counts from the start of `bytes`. */
export function decodeAt<Message>(decode: Decoder<Message>, bytes: Uint8Array, at: number) {
  const frame = frameAt(bytes, at, 0);
  if (!frame || frame.end > bytes.length) throw cut(frame, bytes.length, at);
  return { message: decode(bytes.subarray(frame.start, frame.end), frame.start), bytesRead: frame.end };
}

export function decodeAll<Message>(decode: Decoder<Message>, bytes: Uint8Array): Message[] {
  const messages = [];
  for (let at = 0; at < bytes.length;) {
    const { message, bytesRead } = decodeAt(decode, bytes, at);
    messages.push(message);
    at = bytesRead;
  }
  return messages;
}

export function decodeStream<Message>(decode: Decoder<Message>, stream: unknown): AsyncIterableIterator<Message> {
  if (!isStream(stream)) {
    const cause = `expected a ReadableStream or an async iterable of bytes, got ${classOf(stream)}`;
    throw invalidArgument(`${cause}. For bytes at hand, use decodeAllDelimited`);
  }
  return messagesOf(decode, stream);
}

async function* messagesOf<Message>(decode: Decoder<Message>, stream: ByteStream): AsyncGenerator<Message> {
  const reader = new SequentialReader(streamFile(() => stream, "", ""));
  // Grows with what has arrived, never with what a length claims.
  let buffer = new Uint8Array(0);
  let filled = 0;
  let base = 0;
  try {
    for (let part; (part = await reader.read(READ_BYTES)).length > 0;) {
      if (filled + part.length > buffer.length) {
        const unread = buffer.subarray(0, filled);
        buffer = new Uint8Array(filled * 2 + part.length);
        buffer.set(unread);
      }
      buffer.set(part, filled);
      const bytes = buffer.subarray(0, (filled += part.length));
      let at = 0;
      let frame: Frame | undefined;
      for (; (frame = frameAt(bytes, at, base)) && frame.end <= filled; at = frame.end) {
        yield decode(bytes.subarray(frame.start, frame.end), base + frame.start);
      }
      if (frame && frame.end - frame.start > MAX_STREAMED_BYTES) {
        const cause = `a message claims ${frame.end - frame.start} bytes, and one in a stream may have 1 GiB`;
        throw errorAt("limit", base + at, cause);
      }
      if (at > 0) buffer.copyWithin(0, at, filled);
      filled -= at;
      base += at;
    }
    if (filled > 0) throw cut(frameAt(buffer.subarray(0, filled), 0, base), filled, base);
  } finally {
    await reader.close();
  }
}
