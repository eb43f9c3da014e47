// The message types that this worker knows: the built-in ones, and those in the person's .proto files.
import {
  type MessageGuess,
  type MessageType,
  type Problem,
  guessMessageTypes,
  messageType,
  messageTypes,
} from "tfdata-wasm";
import type { Schema } from "tfdata-wasm/schema";
import { attempt } from "../values/content.js";
import { toProblem } from "../values/problem.js";
import type { Input } from "./input.js";

let schema: Schema | undefined;

/**
 * The compiler is large, so it is loaded only if there are such files. A fault in them is returned, since the data can
 * still be shown without them.
 */
export async function loadTypes({ protos = [] }: Input): Promise<Problem | undefined> {
  if (schema || protos.length === 0) return undefined;
  try {
    const { loadSchema } = await import("tfdata-wasm/schema");
    const texts = await Promise.all(protos.map(async ({ path, content }) => [path, await content.text()] as const));
    schema = await loadSchema(new Map(texts));
    return undefined;
  } catch (thrown) {
    return toProblem(thrown);
  }
}

export function typeNamed(name: string): MessageType {
  return schema?.messageTypes.find(({ typeName }) => typeName === name) ?? messageType(name);
}

const namesOf = (types: readonly MessageType[] = []): string[] => types.map(({ typeName }) => typeName);

export const ownTypeNames = (): string[] => namesOf(schema?.messageTypes);
export const allTypeNames = (): string[] => [...new Set([...ownTypeNames(), ...namesOf(messageTypes)])];

/** Where a type of the person's fits as well as a built-in one, it comes first. */
export function guessTypes(bytes: Uint8Array): MessageGuess[] {
  const guesses = [
    ...(attempt(() => schema?.guessMessageTypes(bytes)) ?? []),
    ...(attempt(() => guessMessageTypes(bytes)) ?? []),
  ];
  return guesses.sort((a, b) => a.unknownBytes - b.unknownBytes);
}

/** Returns the types that explain most of the bytes of all these records, best first. */
export function typesFitting(records: Uint8Array[]): string[] {
  const scores = new Map<string, { records: number; unknownBytes: number; ranks: number }>();
  for (const record of records) {
    const seen = new Set<string>();
    guessTypes(record).forEach(({ typeName, unknownBytes }, rank) => {
      if (seen.size === seen.add(typeName).size) return;
      const { records = 0, unknownBytes: before = 0, ranks = 0 } = scores.get(typeName) ?? {};
      scores.set(typeName, { records: records + 1, unknownBytes: before + unknownBytes, ranks: ranks + rank });
    });
  }
  const length = records.reduce((sum, { length }) => sum + length, 0);
  return [...scores]
    .filter(([, score]) => score.records === records.length && score.unknownBytes < length / 2)
    .sort(([, a], [, b]) => a.unknownBytes - b.unknownBytes || a.ranks - b.ranks)
    .map(([typeName]) => typeName);
}
