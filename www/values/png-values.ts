// Reads the numbers in a PNG that a browser would not show as they are: 16-bit values and the classes of a mask.
import { type DecodedPng, decode } from "fast-png";
import type { Tensor } from "tfdata-wasm";
import { attempt } from "./content.js";
import { decodeFile } from "./encoded-pictures.js";
import {
  type Hints,
  type Palette,
  classesOf,
  isDarkLevel,
  isDeclaredColour,
  isKnownMask,
  isLegible,
  isMask,
} from "./masks.js";

export interface PngValues {
  /** It is `[h, w]`, or `[h, w, 3]` for colours. */
  values: Tensor;
  isMask: boolean;
  /** The file's own colours for the classes. */
  palette?: Palette;
}

const HEADER_BYTES = 29;
const PALETTE_COLOUR_TYPE = 3;
/** A larger picture is left to the browser, which has limits of its own. */
const MAX_PIXELS = 2 ** 27;
const SAMPLE_SIDE = 64;

/** Returns `undefined` for an ordinary picture, and for one that does not decode. */
export async function pngValues(bytes: Uint8Array, hints: Hints): Promise<PngValues | undefined> {
  if (bytes.length < HEADER_BYTES) return undefined;
  const header = new DataView(bytes.buffer, bytes.byteOffset);
  const [depth, colourType, , , isInterlaced] = bytes.subarray(24, HEADER_BYTES);
  // fast-png misplaces interlaced pixels that share a byte.
  if (header.getUint32(16) * header.getUint32(20) > MAX_PIXELS || (depth < 8 && isInterlaced)) return undefined;
  const hasPalette = colourType === PALETTE_COLOUR_TYPE;
  const isWanted = depth === 16 || (!isDeclaredColour(hints) && (hasPalette || (await mayBeMask(bytes, hints))));
  const png = isWanted && attempt(() => decode(bytes));
  if (!png) return undefined;
  const values = toTensor(png, hasPalette);
  if (hasPalette && png.palette && isLegible(png.palette, classesOf(values)))
    return { values, isMask: true, palette: png.palette };
  const found = { values, isMask: isMask(values, hints) };
  return found.isMask || depth === 16 ? found : undefined;
}

/** The browser decodes much faster, and a sample of the pixels is enough to rule out most pictures. */
async function mayBeMask(bytes: Uint8Array, hints: Hints): Promise<boolean> {
  const data = (await decodeFile(bytes, "png", SAMPLE_SIDE, false))?.pixels.data;
  const isKnown = isKnownMask(hints);
  return !!data?.every(
    (level, at) => at % 4 === 3 || (level === data[at - (at % 4)] && (isKnown || isDarkLevel(level))),
  );
}

/** Leaves out the alpha channel, and gives a grey picture one channel however it is stored. */
function toTensor(png: DecodedPng, hasPalette: boolean): Tensor {
  const { width, height, channels, depth } = png;
  const stored = depth < 8 ? unpack(png, hasPalette) : (png.data as Uint8Array | Uint16Array);
  let kept = 1;
  for (let at = 0; channels >= 3 && kept === 1 && at < stored.length; at += channels) {
    if (stored[at] !== stored[at + 1] || stored[at] !== stored[at + 2]) kept = 3;
  }
  const data = kept === channels ? stored : new (depth === 16 ? Uint16Array : Uint8Array)(width * height * kept);
  for (let from = 0, to = 0; kept !== channels && to < data.length; from += channels) {
    for (let channel = 0; channel < kept; channel++) data[to++] = stored[from + channel];
  }
  const shape = kept === 1 ? [height, width] : [height, width, kept];
  return { kind: "tensor", dtype: depth === 16 ? "uint16" : "uint8", shape, data };
}

/** Gives a byte to each pixel of 1, 2 or 4 bits. Grey levels are stretched to 255, as TensorFlow stretches them. */
function unpack({ width, height, depth, data }: DecodedPng, hasPalette: boolean): Uint8Array {
  const [rowBytes, max] = [Math.ceil((width * depth) / 8), 2 ** depth - 1];
  const scale = hasPalette ? 1 : 255 / max;
  const values = new Uint8Array(width * height);
  for (let y = 0, to = 0; y < height; y++) {
    for (let bit = 0; bit < width * depth; bit += depth) {
      values[to++] = scale * ((data[y * rowBytes + (bit >> 3)] >> (8 - depth - (bit & 7))) & max);
    }
  }
  return values;
}
