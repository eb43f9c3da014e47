// Looks up a message type by its short or full name.
import { closest } from "fastest-levenshtein";
import { messageTypes } from "tfdata-wasm";
import { usageError } from "./exit.js";

export type AnyMessageType = (typeof messageTypes)[number];

/** Returns the name of the library's export: it has no protobuf package, and `_` separates nested names. */
function shortName({ typeName }: AnyMessageType): string {
  return typeName.replace(/^([a-z]\w*\.)+/, "").replaceAll(".", "_");
}

/** `alternatives` are the flag's other values, which may be suggested too. */
export function messageTypeNamed(name: string, alternatives: string[] = []): AnyMessageType {
  const wanted = name.replace(/^\./, "");
  const found = messageTypes.find((type) => [type.typeName, shortName(type)].includes(wanted));
  if (found) return found;
  const names = [...alternatives, ...messageTypes.flatMap((type) => [shortName(type), type.typeName])];
  const lowerCase = names.map((known) => known.toLowerCase());
  const prefixMatch = lowerCase.find((known) => known.startsWith(wanted.toLowerCase()));
  const nearest = names[lowerCase.indexOf(prefixMatch ?? closest(wanted.toLowerCase(), lowerCase))];
  const what = [...alternatives, "a known message type"].join(" or ");
  throw usageError(`"${name}" is not ${what}. Did you mean ${nearest}?`);
}
