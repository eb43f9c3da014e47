// Colors, escaping of control characters, and logging to standard error.
import picocolors from "picocolors";
import { redactUrls } from "tfdata-wasm";

/** Control characters, and those that reorder or break a line. */
const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

let statusWidth = 0;

const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** Escapes text for one line of a terminal. JSON and protobuf's text format both accept these escapes. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, escape);
}

export function printableLines(text: string): string {
  return text.split("\n").map(printable).join("\n");
}

export function isTerminal(stream: NodeJS.WriteStream): boolean {
  return Boolean(stream.isTTY) && process.env.TERM !== "dumb";
}

export function colorsFor(stream: NodeJS.WriteStream): ReturnType<typeof picocolors.createColors> {
  return picocolors.createColors(isTerminal(stream) && !process.env.NO_COLOR);
}

/** Shows a line on standard error, replacing the previous status line. */
export function showStatus(text: string): void {
  statusWidth = Math.max(statusWidth, text.length);
  process.stderr.write(`\r${text.padEnd(statusWidth)}`);
}

export function clearStatus(): void {
  if (statusWidth > 0) process.stderr.write(`\r${" ".repeat(statusWidth)}\r`);
  statusWidth = 0;
}

/** Prints one line on standard error, with signed URLs hidden. */
export function log(label: "error" | "warning" | "note", message: string): void {
  const { red, yellow, cyan } = colorsFor(process.stderr);
  const paint = { error: red, warning: yellow, note: cyan }[label];
  clearStatus();
  process.stderr.write(`${paint(`${label}:`)} ${printable(redactUrls(message).replace(/\n\s*/g, " "))}\n`);
}
