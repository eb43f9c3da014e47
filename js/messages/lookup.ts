// Finds a message type: by its name, or by the bytes of a message.
import { invalidArgument } from "../errors.js";
import { messageTypes } from "../generated/messages.js";
import { type MessageGuess, rankTypes } from "./guess.js";
import { show } from "./validation-error.js";
import { shortName } from "./schema.js";
import type { BytesInit, MessageType } from "./types.js";

/** Takes a full name, such as `tensorflow.TensorSpecProto`, or the name of the export. */
export function messageType(name: string): MessageType {
  const found =
    messageTypes.find(({ typeName }) => typeName === name) ??
    messageTypes.find(({ typeName }) => shortName(typeName) === name);
  if (!found) throw invalidArgument(`there is no message type ${show(name)}. messageTypes lists them all`);
  return found;
}

/**
 * Lists the types as which `bytes` parse, best first. Types with fewer unknown bytes come first, and among those the
 * types whose values are plausible. Several types can have the same encoding, so the first may not be the true one.
 */
export function guessMessageTypes(bytes: BytesInit): MessageGuess[] {
  return rankTypes(bytes, 0, messageTypes.length);
}
