// Colour, and text that is safe to show.
import picocolors from "picocolors";

/** Control characters, and those that reorder or break a line. */
const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** Text from a file, fit for one line of a terminal. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, escape);
}

export function isTerminal(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY && process.env.TERM !== "dumb";
}

export function coloursFor(stream: NodeJS.WriteStream): ReturnType<typeof picocolors.createColors> {
  return picocolors.createColors(Boolean(isTerminal(stream)) && !process.env.NO_COLOR);
}

/** One line on standard error. */
export function tell(label: "error" | "warning" | "note", message: string): void {
  const { red, yellow, cyan } = coloursFor(process.stderr);
  const paint = { error: red, warning: yellow, note: cyan }[label];
  process.stderr.write(`${paint(`${label}:`)} ${printable(message)}\n`);
}
