import type { Reason } from "./reasons.js";

export type ErrorCode =
  | "unknown-format"
  | "truncated"
  | "checksum"
  | "malformed"
  | "mismatch"
  | "incomplete"
  | "unsupported"
  | "limit"
  | "invalid-argument"
  | "exists"
  | "io"
  | "internal";

/** Where something went wrong, as far as it is known. */
export interface Place {
  path?: string;
  /** A record's first byte in the uncompressed stream, or a byte of a message. */
  offset?: number;
  /** Counts framed records from 0 within `path`. */
  record?: number;
  /** A path into a message or an element, such as `shape.dim[1].size`. */
  field?: string;
}

/** An option that a message names. An application can replace `text` with its own way to set the option. */
export interface NamedOption {
  /** Such as `select` or `limits.recordBytes`. */
  name: string;
  /** The value that the message proposes, if it does. */
  value?: string;
  /** The entry that gets the value, where the option is an object such as `features`. */
  key?: string;
  /** The words that stand for the option in the message. */
  text: string;
}

/** What an error or a warning tells a program, beside its message. */
export interface Details extends Place {
  reason?: Reason;
  /**
   * The last sentences of the message, which give the remedy in terms of the library's options. An application can
   * cut them off, and give its own remedy for the `reason`.
   */
  advice?: string;
  /** The options that the message names. */
  options?: NamedOption[];
  /** The paths or patterns that could be opened instead. */
  choices?: string[];
  /** The HTTP status that a server answered with. */
  status?: number;
}

/** An error as plain data. */
export interface Problem extends Details {
  code: ErrorCode;
  message: string;
}

/** Something that a user should know, although the data can be read. */
export interface Warning extends Details {
  reason: Reason;
  message: string;
}

/** The only kind of error that the package throws. The message names the place, the cause and the remedy. */
export class TfDataError extends Error implements Problem {
  override readonly name = "TfDataError";
  readonly code: ErrorCode;
  declare readonly reason?: Reason;
  declare readonly advice?: string;
  declare readonly options?: NamedOption[];
  declare readonly choices?: string[];
  declare readonly status?: number;
  declare readonly path?: string;
  declare readonly offset?: number;
  declare readonly record?: number;
  declare readonly field?: string;

  /** `details.advice` is appended to `message`, unless that ends with it already. */
  constructor(code: ErrorCode, message: string, details: Details & ErrorOptions = {}) {
    const { advice, cause } = details;
    super(
      advice && !message.endsWith(advice) ? `${message}. ${advice}` : message,
      cause === undefined ? undefined : { cause },
    );
    this.code = code;
    Object.assign(this, definedDetails(details));
  }
}

/** Copies the details that are set, and nothing else. */
export function definedDetails(given: Details): Details {
  const { reason, advice, options, choices, status, path, offset, record, field } = given;
  const details = { reason, advice, options, choices, status, path, offset, record, field };
  return Object.fromEntries(Object.entries(details).filter(([, value]) => value !== undefined));
}

/** Lists options that a message names in backticks, as in "Leave it out with `drop`". */
export function namedOptions(...names: string[]): NamedOption[] {
  return names.map((name) => ({ name, text: `\`${name}\`` }));
}

/** Proposes a value for an option, or for one `key` of it. The message must contain the result's `text`. */
export function optionSetTo(name: string, value: string, key?: string): NamedOption {
  const quoted = JSON.stringify(value);
  if (key === undefined) return { name, value, text: `${name}: ${quoted}` };
  const property = /^[a-z_]\w*$/i.test(key) ? key : JSON.stringify(key);
  return { name, value, key, text: `${name}: { ${property}: ${quoted} }` };
}

export function invalidArgument(cause: string, field?: string, details: Details = {}): TfDataError {
  const message = field ? `${field}: ${cause}` : cause;
  return new TfDataError("invalid-argument", message, { ...details, field: field || undefined });
}

/** Wraps what a file system, a network or a user's stream threw. */
export function ioError(cause: unknown, path?: string): TfDataError {
  if (cause instanceof TfDataError) return cause;
  const reason = cause instanceof Error ? cause.message : String(cause);
  return new TfDataError("io", path ? `${path}: ${reason}` : reason, { path, cause });
}
