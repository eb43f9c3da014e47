// Reads a file that is not a dataset as one protobuf message, and guesses its type.
import { DistributedSnapshotMetadata, type MessageGuess, inspectWire } from "tfdata-wasm";
import { attempt } from "../values/content.js";
import { type Input, headersOf, onlyFile } from "./input.js";
import { readablePart } from "./readable-part.js";
import { allTypeNames, guessTypes, typeNamed } from "./types.js";

export interface SingleMessage {
  bytes: Uint8Array;
  /** It is empty if the message is shown with no schema. */
  typeName: string;
  /** The types as which the bytes can be decoded, with the likeliest first. */
  fittingTypes: string[];
  otherTypes: string[];
  /** True if the likeliest type explains at least half of the bytes. */
  isLikely: boolean;
  note?: string;
}

export const MAX_MESSAGE_BYTES = 64 * 2 ** 20;
/** Guessing the type of a cut message reads it once for each type, so only its start is used. */
const MAX_GUESSED_CUT_BYTES = 2 ** 16;

export function guessMessage(bytes: Uint8Array, knownType?: string): SingleMessage {
  let guesses = guessTypes(bytes);
  let { length } = bytes;
  if (guesses.length === 0 && attempt(() => inspectWire(bytes))?.problem?.code === "truncated") {
    const start = bytes.subarray(0, MAX_GUESSED_CUT_BYTES);
    guesses = guessCutMessage(start);
    length = start.length;
  }
  const fittingTypes = [...new Set([...(knownType ? [knownType] : []), ...guesses.map(({ typeName }) => typeName)])];
  const otherTypes = allTypeNames().filter((name) => !fittingTypes.includes(name));
  const isLikely = knownType !== undefined || (guesses.length > 0 && guesses[0].unknownBytes <= length / 2);
  // A valid message that no known type explains is someone else's, and not a broken one of ours.
  const isForeign = !isLikely && bytes.length > 0 && attempt(() => !inspectWire(bytes).problem);
  return {
    bytes,
    typeName: isForeign ? "" : (fittingTypes[0] ?? otherTypes[0]),
    fittingTypes,
    otherTypes: otherTypes.sort(),
    isLikely,
  };
}

/** The readable part depends on the type, so each type is ranked by its own part. Unread bytes count as unknown. */
function guessCutMessage(bytes: Uint8Array): MessageGuess[] {
  const guesses = allTypeNames().flatMap((typeName) => {
    const part = readablePart(bytes, typeNamed(typeName));
    const ranking = part.length > 0 ? guessTypes(part) : [];
    const rank = ranking.findIndex((guess) => guess.typeName === typeName);
    return rank < 0 ? [] : { typeName, rank, unknownBytes: ranking[rank].unknownBytes + bytes.length - part.length };
  });
  return guesses.sort((a, b) => a.unknownBytes - b.unknownBytes || a.rank - b.rank);
}

/** Returns `undefined` if the input is not one file, or is too large. */
export async function readSingleMessage(
  input: Input,
  onProgress: (bytesRead: number) => void,
  knownType?: string,
): Promise<SingleMessage | undefined> {
  const content = onlyFile(input)?.content;
  if (typeof content === "string" && !/^https?:/i.test(content)) return undefined;
  const blob = typeof content === "string" ? await download(content, headersOf(input), onProgress) : content;
  if (!blob || blob.size > MAX_MESSAGE_BYTES) return undefined;
  const bytes = new Uint8Array(await blob.arrayBuffer());
  return (await fromSnapshotText(bytes)) ?? guessMessage(bytes, knownType);
}

async function download(
  url: string,
  headers: HeadersInit | undefined,
  onProgress: (bytesRead: number) => void,
): Promise<Blob | undefined> {
  const response = await fetch(url, { headers });
  if (!response.ok) throw new Error(`The server answered ${response.status} ${response.statusText}.`);
  const reader = response.body?.getReader();
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  for (let chunk; (chunk = (await reader?.read())?.value); chunks.push(chunk)) {
    size += chunk.length;
    if (size > MAX_MESSAGE_BYTES) return void (await reader?.cancel());
    onProgress(size);
  }
  return new Blob(chunks);
}

/** A distributed snapshot keeps its metadata in the text format. */
async function fromSnapshotText(bytes: Uint8Array): Promise<SingleMessage | undefined> {
  if (!/^\s*element_spec:/.test(new TextDecoder().decode(bytes.subarray(0, 64)))) return undefined;
  const { fromText } = await import("tfdata-wasm/text");
  const type = DistributedSnapshotMetadata;
  const message = attempt(() => fromText(type, new TextDecoder().decode(bytes)));
  const note = "This file is in the text format. The bytes that are shown are its binary form.";
  return message && { ...guessMessage(type.encode(message), type.typeName), note };
}
