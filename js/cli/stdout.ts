// Writes data to standard output.
import { once } from "node:events";
import { usageError } from "./exit.js";
import { clearStatus, printableLines } from "./terminal.js";

export function print(text: string): void {
  clearStatus();
  process.stdout.write(`${text}\n`);
}

export function printJson(value: unknown): void {
  // `JSON.stringify` would write negative zero as 0.
  const placeholder = crypto.randomUUID();
  const json = JSON.stringify(value, (_, item: unknown) => (Object.is(item, -0) ? placeholder : item), 2);
  print(printableLines(json.replaceAll(`"${placeholder}"`, "-0.0")));
}

/** Waits whenever the pipe is full. */
export async function printChunks(chunks: AsyncIterable<Uint8Array | string> | (Uint8Array | string)[]): Promise<void> {
  for await (const chunk of chunks) {
    if (!process.stdout.write(chunk)) await once(process.stdout, "drain");
  }
}

/** CSV has no escapes, so control characters are escaped only on a terminal. A file or a pipe gets the exact text. */
export function standardOutput(isText: boolean): WritableStream<Uint8Array> {
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  return new WritableStream({
    write(bytes) {
      if (!isText || !process.stdout.isTTY) return printChunks([bytes]);
      clearStatus();
      return printChunks([printableLines(decoder.decode(bytes, { stream: true }))]);
    },
  });
}

export async function printText(utf8: AsyncIterable<Uint8Array>): Promise<void> {
  const writer = standardOutput(true).getWriter();
  for await (const bytes of utf8) await writer.write(bytes);
}

export function checkOutputIsNotTerminal(): void {
  if (process.stdout.isTTY) throw usageError("the output is binary. Redirect it to a file or a pipe");
}
