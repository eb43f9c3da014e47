// Finds a message type: by its name, or by the bytes of a message.
import { invalidArgument } from "../errors.js";
import { guessTypes } from "../generated/core.js";
import { messageTypes } from "../generated/messages.js";
import { bytesArgument, exchange } from "./calls.js";
import { show } from "./validation-error.js";
import { shortName } from "./schema.js";
import { list, uint32 } from "./buffer-reader.js";
import type { BytesInit, MessageType } from "./types.js";

/** Takes a full name, such as `tensorflow.TensorSpecProto`, or the name of the export. */
export function messageType(name: string): MessageType {
  const found =
    messageTypes.find(({ typeName }) => typeName === name) ??
    messageTypes.find(({ typeName }) => shortName(typeName) === name);
  if (!found) throw invalidArgument(`there is no message type ${show(name)}. messageTypes lists them all`);
  return found;
}

export interface MessageGuess {
  typeName: string;
  /** How many bytes lie in fields that the type lacks. */
  unknownBytes: number;
}

/**
 * Lists the types as which `bytes` parse, best first. Types with fewer unknown bytes come first, and among those the
 * types whose values are plausible. Several types can have the same encoding, so the first may not be the true one.
 */
export function guessMessageTypes(bytes: BytesInit): MessageGuess[] {
  const guess = () => ({ typeName: messageTypes[uint32()].typeName, unknownBytes: uint32() });
  return exchange(bytesArgument(bytes), guessTypes, () => list(guess));
}
