// Errors, exit codes and signals.
import { getSystemErrorMap } from "node:util";
import { CommanderError } from "commander";
import type { Problem, TfDataError } from "tfdata-wasm";
import { describeEarlyName, describeProblem, describeWrongOption } from "./problems.js";
import { clearStatus, log } from "./terminal.js";

export const BAD_INPUT = 1;
export const WRONG_USAGE = 2;

const USAGE_REASONS: Problem["reason"][] = [
  "invalid-condition",
  "unknown-field",
  "name-collision",
  "uneven-split",
  "invalid-name",
  "invalid-schema",
];
const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** An error that the command raises itself, as opposed to one from the library. */
export class CommandError extends Error {
  constructor(
    readonly exitCode: typeof BAD_INPUT | typeof WRONG_USAGE,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export function usageError(message: string): CommandError {
  return new CommandError(WRONG_USAGE, message);
}

export function isTfDataError(error: unknown): error is TfDataError {
  return error instanceof Error && error.name === "TfDataError";
}

/**
 * Use it to catch the errors of a library call whose arguments came from the command line. `flags` names the flag
 * that an option came from, where that is not the usual one.
 */
export function rethrowAsUsageError(error: unknown, flags?: Record<string, string>): never {
  throw isTfDataError(error) && error.code === "invalid-argument"
    ? new CommandError(WRONG_USAGE, describeWrongOption(error, flags), { cause: error })
    : error;
}

/** Gives a file system error a readable message. Any other error is returned unchanged. */
export function fromSystemError(error: unknown, path: string): Error {
  const [, reason] = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0) ?? [];
  return reason ? new CommandError(BAD_INPUT, `${path}: ${reason}`) : (error as Error);
}

/** Returns the name, if the error is that a flag names a field which the dataset lacks. */
export function unknownField(error: unknown): string | undefined {
  const cause = error instanceof CommandError ? error.cause : error;
  return isTfDataError(cause) && cause.reason === "unknown-field" ? cause.field : undefined;
}

/** Prints the error on one line and returns the exit code. `renames` is the value of `--rename`. */
export function reportError(error: unknown, renames?: Record<string, string>): number {
  // The parser has already printed its message, the help or the version.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : WRONG_USAGE;
  const earlyName = describeEarlyName(unknownField(error), renames);
  if (earlyName) error = usageError(earlyName);
  if (isTfDataError(error)) {
    const canSkip = error.record !== undefined && ["checksum", "truncated"].includes(error.code);
    log("error", describeProblem(error) + (canSkip ? ". Pass --skip-damage to read the intact records" : ""));
    // A fault in --where or --rename may show only once the data is read.
    const isUsage = error.code === "exists" || USAGE_REASONS.includes(error.reason);
    return isUsage ? WRONG_USAGE : BAD_INPUT;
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

/** On Ctrl-C, aborts `work` and lets it clean up, then raises the signal again, as a shell expects. */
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
