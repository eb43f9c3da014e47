// decode and encode.
import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { type Command, Option } from "commander";
import { guessMessageTypes, inspectWire } from "tfdata-wasm";
import { BAD_INPUT, CommandError, fromSystemError, usageError } from "../exit.js";
import { pluralize } from "../display.js";
import {
  type AnyMessageType,
  type SchemaFlags,
  messageTypeNamed,
  schemaOf,
  withSchemaOptions,
} from "../message-types.js";
import { examples, isRemoteAddress } from "../options.js";
import { print, printChunks, printJson, checkOutputIsNotTerminal } from "../stdout.js";
import { printableLines, log } from "../terminal.js";
import { wireLines } from "../wire-text.js";

const TYPE = ["--type <t>", "a short or a full name, such as TensorSpecProto"] as const;
const PATH = ["[path]", "a file, or - for standard input", "-"] as const;
const MAX_ALTERNATIVES = 3;

export function addDecode(program: Command): void {
  withSchemaOptions(program.command("decode"))
    .description("print one protobuf message, guessing its type unless --type is given")
    .argument(...PATH)
    .option(...TYPE)
    .addOption(new Option("--format <f>", "how to print it").choices(["text", "json", "wire"]).default("text"))
    .addHelpText(
      "after",
      examples(
        "tfdata decode runs/train/dataset_spec.pb",
        "tfdata decode --type TensorSpecProto --format json spec.pb",
        "tfdata decode --format wire - < unknown.bin",
      ),
    )
    .action(decode);
}

async function decode(
  path: string,
  flags: SchemaFlags & { type?: string; format: "text" | "json" | "wire" },
): Promise<void> {
  const named = flags.type === undefined ? undefined : await messageTypeNamed(flags.type, flags);
  const bytes = await readInput(path);
  if (flags.format === "wire") return printWire(bytes);
  const type = named ?? (await guessType(bytes, flags));
  const message = type.decode(bytes);
  const { toJson, toText } = await import("tfdata-wasm/text");
  const unknown = unknownBytes(message);
  const doubt =
    named && unknown > bytes.length / 2
      ? `most bytes are unknown to ${type.typeName}, so that is probably the wrong type. The `
      : "";
  if (unknown > 0) log("warning", `${doubt}unknown fields are left out. --format wire shows them`);
  if (flags.format === "json") printJson(toJson(type, message));
  else await printChunks([printableLines(toText(type, message))]);
}

async function guessType(bytes: Uint8Array, flags: SchemaFlags): Promise<AnyMessageType> {
  if (bytes.length === 0)
    throw new CommandError(BAD_INPUT, "the input is empty, which is valid for every type. Pass --type");
  const [best, ...others] = ((await schemaOf(flags))?.guessMessageTypes ?? guessMessageTypes)(bytes);
  if (!best) {
    const advice = "Try --format wire, or tfdata info if it is a dataset";
    throw new CommandError(BAD_INPUT, `no known message type fits these bytes. ${advice}`);
  }
  const alternatives = others
    .filter(({ unknownBytes }) => unknownBytes === best.unknownBytes)
    .slice(0, MAX_ALTERNATIVES);
  const remarks = [
    best.unknownBytes > 0 ? `, with ${pluralize(best.unknownBytes, "byte")} of unknown fields` : "",
    alternatives.length > 0 ? ` (also possible: ${alternatives.map(({ typeName }) => typeName).join(", ")})` : "",
  ];
  log("note", `guessed ${best.typeName}${remarks.join("")}; --type chooses another`);
  return messageTypeNamed(best.typeName, flags);
}

function unknownBytes(part: unknown): number {
  if (typeof part !== "object" || part === null || ArrayBuffer.isView(part)) return 0;
  const { $unknown: own } = part as { $unknown?: unknown };
  return Object.values(part).reduce<number>(
    (sum, item) => sum + unknownBytes(item),
    own instanceof Uint8Array ? own.length : 0,
  );
}

function printWire(bytes: Uint8Array): void {
  const { fields, problem } = inspectWire(bytes);
  if (fields.length > 0) print(printableLines(wireLines(fields).join("\n")));
  if (problem) throw new CommandError(BAD_INPUT, problem.message);
}

export function addEncode(program: Command): void {
  withSchemaOptions(program.command("encode"))
    .description("turn a message's text or JSON into its bytes")
    .argument(...PATH)
    .requiredOption(...TYPE)
    .addOption(new Option("--format <f>", "what the input is").choices(["text", "json"]).default("text"))
    .addHelpText(
      "after",
      examples(
        `echo 'name: "image" dtype: DT_UINT8' | tfdata encode --type TensorSpecProto > spec.pb`,
        "tfdata encode --type Example --format json example.json > example.pb",
      ),
    )
    .action(encode);
}

async function encode(path: string, flags: SchemaFlags & { type: string; format: "text" | "json" }): Promise<void> {
  const type = await messageTypeNamed(flags.type, flags);
  checkOutputIsNotTerminal();
  const text = new TextDecoder("utf-8", { fatal: true }).decode(await readInput(path));
  const { fromJson, fromText } = await import("tfdata-wasm/text");
  await printChunks([type.encode(flags.format === "text" ? fromText(type, text) : fromJson(type, text))]);
}

function readInput(path: string): Promise<Uint8Array> {
  if (isRemoteAddress(path)) throw usageError(`${path} is not a local file. Download it, or pipe it to standard input`);
  return (path === "-" ? buffer(process.stdin) : readFile(path)).catch((error) =>
    Promise.reject(fromSystemError(error, path)),
  );
}
