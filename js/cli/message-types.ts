// Looks up a message type by its short or full name, among the user's types and the built-in ones.
import type { Command } from "commander";
import { closest } from "fastest-levenshtein";
import { messageTypes } from "tfdata-wasm";
import type { Schema } from "tfdata-wasm/schema";
import { isTfDataError, usageError } from "./exit.js";
import { repeated } from "./options.js";

export type AnyMessageType = (typeof messageTypes)[number];

export interface SchemaFlags {
  proto?: string[];
  protoPath?: string[];
}

export function withSchemaOptions(command: Command): Command {
  return command
    .option("--proto <file>", "a .proto file or a descriptor set with your own types; may be repeated", repeated)
    .option("--proto-path <dir>", "a folder in which imports are looked for; may be repeated", repeated);
}

let loading: Promise<Schema> | undefined;

/** The compiler is large, so it is loaded only if the flags ask for it. */
export async function schemaOf({ proto, protoPath }: SchemaFlags): Promise<Schema | undefined> {
  if (!proto && protoPath) throw usageError("--proto-path needs --proto");
  if (!proto) return undefined;
  return (loading ??= import("tfdata-wasm/schema").then(({ loadSchema }) =>
    loadSchema(proto, { includes: protoPath }),
  ));
}

/** Returns the name of the library's export: it has no protobuf package, and `_` separates nested names. */
function shortName({ typeName }: AnyMessageType): string {
  return typeName.replace(/^([a-z]\w*\.)+/, "").replaceAll(".", "_");
}

/** The user's types come first. `alternatives` are the flag's other values, which may be suggested too. */
export async function messageTypeNamed(
  name: string,
  flags: SchemaFlags,
  alternatives: string[] = [],
): Promise<AnyMessageType> {
  const wanted = name.replace(/^\./, "");
  const schema = await schemaOf(flags);
  try {
    if (schema) return schema.messageType(wanted);
  } catch (error) {
    if (isTfDataError(error) && error.reason === "ambiguous-type") throw usageError(error.message);
  }
  const types = [...(schema?.messageTypes ?? []), ...messageTypes];
  const found = types.find((type) => [type.typeName, shortName(type)].includes(wanted));
  if (found) return found;
  const names = [...alternatives, ...types.flatMap((type) => [shortName(type), type.typeName])];
  const lowerCase = names.map((known) => known.toLowerCase());
  const prefixMatch = lowerCase.find((known) => known.startsWith(wanted.toLowerCase()));
  const nearest = names[lowerCase.indexOf(prefixMatch ?? closest(wanted.toLowerCase(), lowerCase))];
  const what = [...alternatives, "a known message type"].join(" or ");
  throw usageError(
    `"${name}" is not ${what}. ${schema ? "" : "Your own types need --proto. "}Did you mean ${nearest}?`,
  );
}
