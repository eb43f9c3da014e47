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
export async function printText(utf8: ReadableStream<Uint8Array>): Promise<void> {
  async function* escaped(): AsyncGenerator<string> {
    const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
    for await (const chunk of utf8) {
      clearStatus();
      yield printableLines(decoder.decode(chunk, { stream: true }));
    }
  }
  await printChunks(process.stdout.isTTY ? escaped() : utf8);
}

export function checkOutputIsNotTerminal(): void {
  if (process.stdout.isTTY) throw usageError("the output is binary. Redirect it to a file or a pipe");
}
