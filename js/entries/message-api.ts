// The part of the public interface that `tfdata-wasm/messages` has too.

export { type ErrorCode, type NamedOption, type Problem, TfDataError, type Warning } from "../errors.js";
export type { Reason } from "../reasons.js";

export * from "../generated/messages.js";
export { guessMessageTypes, messageType } from "../messages/lookup.js";
export type { MessageGuess } from "../messages/guess.js";
export type { AnyMessage, FieldDescriptor, FieldType, MessageDescriptor, MessageType } from "../messages/types.js";
export { type ByteRange, type WireField, type WireType, type WireView, inspectWire } from "../messages/wire.js";
