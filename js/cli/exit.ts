// How the command ends.
import { getSystemErrorMap } from "node:util";
import { CommanderError } from "commander";
import type { Problem } from "tfdata-wasm";
import { clearStatus, log } from "./terminal.js";
import { inCommandTerms } from "./wording.js";

export const BAD_INPUT = 1;
export const WRONG_USAGE = 2;

const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** A failure that the command itself found. */
export class CommandError extends Error {
  constructor(
    readonly exitCode: typeof BAD_INPUT | typeof WRONG_USAGE,
    message: string,
  ) {
    super(message);
  }
}

export function isTfDataError(error: unknown): error is Error & Problem {
  return error instanceof Error && error.name === "TfDataError";
}

/** For a `catch` around a call whose arguments came from the command line. */
export function rethrowAsUsageError(error: unknown): never {
  throw isTfDataError(error) && error.code === "invalid-argument"
    ? new CommandError(WRONG_USAGE, inCommandTerms(error.message))
    : error;
}

/** Puts what the file system threw in plain words. Any other error stays as it is. */
export function fromSystemError(error: unknown, path: string): Error {
  const [, reason] = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0) ?? [];
  return reason ? new CommandError(BAD_INPUT, `${path}: ${reason}`) : (error as Error);
}

/** Says in one line what went wrong, and gives the exit code. */
export function reportError(error: unknown): number {
  // The parser has already printed its message, the help or the version.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : WRONG_USAGE;
  if (isTfDataError(error)) {
    const canSkip = error.record !== undefined && ["checksum", "truncated"].includes(error.code);
    log("error", inCommandTerms(error.message) + (canSkip ? ". --skip-damage reads what is intact" : ""));
    return error.code === "exists" ? WRONG_USAGE : BAD_INPUT;
  }
  log("error", error instanceof Error ? error.message : String(error));
  return error instanceof CommandError ? error.exitCode : BAD_INPUT;
}

export function exitQuietlyOnClosedPipe(): void {
  process.stdout.on("error", (error: NodeJS.ErrnoException) =>
    process.exit(error.code === "EPIPE" ? 0 : reportError(error)),
  );
  // The work can continue even if nobody reads standard error.
  process.stderr.on("error", () => {});
  process.on("exit", clearStatus);
}

/** On Ctrl-C, aborts `work` and lets it clean up, then dies of the signal as a shell expects. */
export async function interruptible<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  let received: NodeJS.Signals | undefined;
  const stop = (name: NodeJS.Signals): void => {
    received = name;
    controller.abort();
  };
  for (const name of STOP_SIGNALS) process.on(name, stop);
  try {
    return await work(controller.signal);
  } finally {
    for (const name of STOP_SIGNALS) process.off(name, stop);
    clearStatus();
    if (received) process.kill(process.pid, received);
  }
}
