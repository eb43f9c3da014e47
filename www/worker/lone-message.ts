// Decides whether a file that is no dataset is one protobuf message.
import {
  DistributedSnapshotMetadata,
  type MessageGuess,
  TensorProto,
  guessMessageTypes,
  messageTypes,
} from "tfdata-wasm";
import { attempt, serializedTensor } from "../values/content.js";
import type { Input } from "./input.js";

export interface LoneMessage {
  bytes: Uint8Array;
  typeName: string;
  /** Likeliest first. */
  fitting: string[];
  others: string[];
  /** Whether the likeliest type explains most of the bytes. */
  fits: boolean;
  note?: string;
}

const MAX_BYTES = 64 * 2 ** 20;

export function guessMessage(bytes: Uint8Array, knownType?: string): LoneMessage {
  // Several messages start with a dtype and a shape, and only a tensor has the values to fill that shape.
  const isDoubtful = ({ typeName }: MessageGuess): number =>
    Number(typeName === TensorProto.typeName && !serializedTensor(bytes));
  const guesses = (attempt(() => guessMessageTypes(bytes)) ?? []).sort(
    (a, b) => a.unknownBytes - b.unknownBytes || isDoubtful(a) - isDoubtful(b),
  );
  const fitting = [...new Set([...(knownType ? [knownType] : []), ...guesses.map(({ typeName }) => typeName)])];
  const others = messageTypes.map(({ typeName }) => typeName).filter((typeName) => !fitting.includes(typeName));
  const fits = knownType !== undefined || (guesses.length > 0 && guesses[0].unknownBytes <= bytes.length / 2);
  return { bytes, typeName: fitting[0] ?? others[0], fitting, others: others.sort(), fits };
}

export async function asLoneMessage({ source }: Input, knownType?: string): Promise<LoneMessage | undefined> {
  const bytes = source instanceof Map ? undefined : await readSmall(source);
  if (!bytes) return undefined;
  return (await fromSnapshotText(bytes)) ?? guessMessage(bytes, knownType);
}

async function readSmall(file: Blob | string): Promise<Uint8Array | undefined> {
  if (file instanceof Blob) return file.size > MAX_BYTES ? undefined : new Uint8Array(await file.arrayBuffer());
  const response = await fetch(file);
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  const stream = response.body?.getReader();
  for (let chunk; (chunk = (await stream?.read())?.value); chunks.push(chunk)) {
    if ((size += chunk.length) > MAX_BYTES) return void (await stream?.cancel());
  }
  return response.ok ? readSmall(new Blob(chunks)) : undefined;
}

/** A distributed snapshot keeps its metadata in the text format. */
async function fromSnapshotText(bytes: Uint8Array): Promise<LoneMessage | undefined> {
  if (!/^\s*element_spec:/.test(new TextDecoder().decode(bytes.subarray(0, 64)))) return undefined;
  const { fromText } = await import("tfdata-wasm/text");
  const type = DistributedSnapshotMetadata;
  const message = attempt(() => fromText(type, new TextDecoder().decode(bytes)));
  const note = "This file is in the text format; the bytes shown are its binary form.";
  return message && { ...guessMessage(type.encode(message), type.typeName), note };
}
