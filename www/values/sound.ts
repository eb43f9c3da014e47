// Reads the headers of sound files and the samples of a WAV file, and writes samples as one.
import type { Tensor } from "tfdata-wasm";
import { type SoundFormat, attempt } from "./content.js";
import { finiteRange, isInteger, numbersOf } from "./tensors.js";

export interface Sound {
  sampleRate: number;
  channels: number;
  /** The number of samples in each channel, if the header gives it. */
  length?: number;
  /** Returns a sample between -1 and 1, by its position among those of all channels. Only plain WAV has it. */
  sampleAt?: (position: number) => number;
}

const WAV_INTEGERS = 1;
const WAV_FLOATS = 3;
const WAV_EXTENSIBLE = 0xfffe;
const WAV_HEADER_BYTES = 44;
const OPUS_RATE = 48_000;

/** Returns `undefined` if the header is broken. */
export function readSound(bytes: Uint8Array, format: SoundFormat): Sound | undefined {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  // A view throws when it is read beyond its end.
  const sound = attempt(() => ({ wav: readWav, flac: readFlac, ogg: readOgg, mp3: readMp3 })[format](view));
  return sound && sound.sampleRate > 0 && sound.channels > 0 ? sound : undefined;
}

function hasText(view: DataView, start: number, text: string): boolean {
  return [...text].every((character, at) => view.getUint8(start + at) === character.charCodeAt(0));
}

function wavChunk(view: DataView, name: string): { start: number; size: number } {
  for (let start = 20; ;) {
    const size = view.getUint32(start - 4, true);
    if (hasText(view, start - 8, name)) return { start, size };
    start += size + (size % 2) + 8;
  }
}

function readWav(view: DataView): Sound {
  const [{ start: format }, { start, size }] = [wavChunk(view, "fmt "), wavChunk(view, "data")];
  const [tag, channels, frameBytes] = [0, 2, 12].map((offset) => view.getUint16(format + offset, true));
  const encoding = tag === WAV_EXTENSIBLE ? view.getUint16(format + 24, true) : tag;
  const sound = { sampleRate: view.getUint32(format + 4, true), channels };
  const width = frameBytes / channels;
  const readers: Record<number, Record<number, (at: number) => number>> = {
    [WAV_INTEGERS]: {
      1: (at) => view.getUint8(at) / 2 ** 7 - 1,
      2: (at) => view.getInt16(at, true) / 2 ** 15,
      3: (at) => (256 * view.getInt16(at + 1, true) + view.getUint8(at)) / 2 ** 23,
      4: (at) => view.getInt32(at, true) / 2 ** 31,
    },
    [WAV_FLOATS]: { 4: (at) => view.getFloat32(at, true), 8: (at) => view.getFloat64(at, true) },
  };
  const read = readers[encoding]?.[width];
  if (!read) return sound;
  // A program that writes to a pipe cannot go back to fill in the size, and leaves it as 0 or as the largest number.
  const length = Math.floor(Math.min(size || Infinity, view.byteLength - start) / frameBytes);
  return { ...sound, length, sampleAt: (position) => read(start + position * width) };
}

function readFlac(view: DataView, start = 0): Sound {
  const bits = view.getUint32(start + 18);
  const length = (bits & 0xf) * 2 ** 32 + view.getUint32(start + 22);
  return { sampleRate: bits >>> 12, channels: ((bits >> 9) & 7) + 1, length: length || undefined };
}

function readOgg(view: DataView): Sound | undefined {
  const packet = 27 + view.getUint8(26);
  if (hasText(view, packet, "OpusHead")) return { sampleRate: OPUS_RATE, channels: view.getUint8(packet + 9) };
  if (hasText(view, packet, "\x7fFLAC")) return readFlac(view, packet + 9);
  if (!hasText(view, packet, "\x01vorbis")) return undefined;
  return { sampleRate: view.getUint32(packet + 12, true), channels: view.getUint8(packet + 11) };
}

function readMp3(view: DataView): Sound {
  let frame = 0;
  // The size of a tag has seven bits in each of its four bytes.
  while (hasText(view, frame, "ID3"))
    frame += 10 + [6, 7, 8, 9].reduce((size, at) => 128 * size + view.getUint8(frame + at), 0);
  while (view.getUint16(frame) < 0xffe0) frame++;
  const header = view.getUint32(frame);
  const divisor = [4, NaN, 2, 1][(header >> 19) & 3];
  return {
    sampleRate: [44_100, 48_000, 32_000][(header >> 10) & 3] / divisor,
    channels: ((header >> 6) & 3) === 3 ? 1 : 2,
  };
}

/** Returns the least and the greatest sample in each of at most `count` equal stretches of one channel. */
export function envelope({ length = 0, channels, sampleAt }: Sound, channel: number, count: number): number[][] {
  const stretches = Math.min(count, length);
  return Array.from({ length: sampleAt ? stretches : 0 }, (_, stretch) => {
    let [min, max] = [1, -1];
    const end = Math.floor(((stretch + 1) * length) / stretches);
    for (let at = Math.floor((stretch * length) / stretches); at < end; at++) {
      const sample = sampleAt?.(at * channels + channel) || 0;
      [min, max] = [Math.min(min, sample), Math.max(max, sample)];
    }
    return [Math.max(min, -1), Math.min(max, 1)];
  });
}

/** Writes `[samples]` or `[samples, channels]` as floats. The dtype does not tell how many bits the samples use. */
export function toWav(tensor: Tensor, sampleRate: number): Uint8Array {
  const [numbers, channels] = [numbersOf(tensor), tensor.shape[1] ?? 1];
  const peak = Math.max(...finiteRange(numbers).map(Math.abs));
  const fullScale = peak <= 2 && !isInteger(tensor) ? 1 : peak <= 2 ** 15 ? 2 ** 15 : 2 ** 31;
  const bytes = new Uint8Array(WAV_HEADER_BYTES + 4 * numbers.length);
  const view = new DataView(bytes.buffer);
  bytes.set(new TextEncoder().encode("RIFF....WAVEfmt ....................data"));
  const words = { 4: bytes.length - 8, 16: 16, 24: sampleRate, 28: 4 * channels * sampleRate, 40: 4 * numbers.length };
  const halfWords = { 20: WAV_FLOATS, 22: channels, 32: 4 * channels, 34: 32 };
  for (const [offset, value] of Object.entries(words)) view.setUint32(Number(offset), value, true);
  for (const [offset, value] of Object.entries(halfWords)) view.setUint16(Number(offset), value, true);
  for (let at = 0; at < numbers.length; at++)
    view.setFloat32(WAV_HEADER_BYTES + 4 * at, Number(numbers[at]) / fullScale, true);
  return bytes;
}
