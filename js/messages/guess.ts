import { guessTypes } from "../generated/core.js";
import { list, uint32 } from "./buffer-reader.js";
import { bytesArgument, exchange } from "./calls.js";
import { messageDescriptors } from "./schema.js";

export interface MessageGuess {
  typeName: string;
  /** How many bytes lie in fields that the type lacks. */
  unknownBytes: number;
}

/** Ranks the `count` types whose indexes start at `firstIndex`. */
export function rankTypes(bytes: unknown, firstIndex: number, count: number): MessageGuess[] {
  const guess = () => ({ typeName: messageDescriptors[uint32()].typeName, unknownBytes: uint32() });
  return exchange(
    bytesArgument(bytes),
    (length) => guessTypes(length, firstIndex, count),
    () => list(guess),
  );
}
