// How the command ends.
import { CommanderError } from "commander";
import { tell } from "./terminal.js";

export const BAD_INPUT = 1;
export const WRONG_USAGE = 2;

/** A failure that the command itself found. */
export class Failure extends Error {
  constructor(
    readonly exitCode: typeof BAD_INPUT | typeof WRONG_USAGE,
    message: string,
  ) {
    super(message);
  }
}

/** Says in one line what went wrong, and gives the exit code. */
export function report(error: unknown): number {
  // The parser has already printed its message, the help or the version.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : WRONG_USAGE;
  tell("error", error instanceof Error ? error.message : String(error));
  return error instanceof Failure ? error.exitCode : BAD_INPUT;
}

export function endQuietlyOnClosedPipe(): void {
  process.stdout.on("error", (error: NodeJS.ErrnoException) =>
    process.exit(error.code === "EPIPE" ? 0 : report(error)),
  );
}
