// Message types by the names that people type.
import { closest } from "fastest-levenshtein";
import { messageTypes } from "tfdata-wasm";
import { CommandError, WRONG_USAGE } from "./exit.js";

export type AnyMessageType = (typeof messageTypes)[number];

/** The name that the package exports it under: without its package, and with `_` inside a nested one. */
function shortName({ typeName }: AnyMessageType): string {
  return typeName.replace(/^([a-z]\w*\.)+/, "").replaceAll(".", "_");
}

/** `alternatives` are what else the flag takes, for the suggestion. */
export function messageTypeNamed(name: string, alternatives: string[] = []): AnyMessageType {
  const wanted = name.replace(/^\./, "");
  const found = messageTypes.find((type) => [type.typeName, shortName(type)].includes(wanted));
  if (found) return found;
  const names = [...alternatives, ...messageTypes.flatMap((type) => [shortName(type), type.typeName])];
  const lowerCase = names.map((known) => known.toLowerCase());
  const begun = lowerCase.find((known) => known.startsWith(wanted.toLowerCase()));
  const nearest = names[lowerCase.indexOf(begun ?? closest(wanted.toLowerCase(), lowerCase))];
  const what = [...alternatives, "a known message type"].join(" or ");
  throw new CommandError(WRONG_USAGE, `"${name}" is not ${what}. Did you mean ${nearest}?`);
}
