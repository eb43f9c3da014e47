// Colour, text that is safe to show, and the lines on standard error.
import picocolors from "picocolors";

/** Control characters, and those that reorder or break a line. */
const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

let statusWidth = 0;

const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** Text from a file, fit for one line of a terminal. JSON and protobuf's text format read the escapes back. */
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

/** A line on standard error that the next one replaces. */
export function showStatus(text: string): void {
  statusWidth = Math.max(statusWidth, text.length);
  process.stderr.write(`\r${text.padEnd(statusWidth)}`);
}

export function clearStatus(): void {
  if (statusWidth > 0) process.stderr.write(`\r${" ".repeat(statusWidth)}\r`);
  statusWidth = 0;
}

/** One line on standard error. */
export function log(label: "error" | "warning" | "note", message: string): void {
  const { red, yellow, cyan } = colorsFor(process.stderr);
  const paint = { error: red, warning: yellow, note: cyan }[label];
  clearStatus();
  process.stderr.write(`${paint(`${label}:`)} ${printable(message.replace(/\n\s*/g, " "))}\n`);
}
