export type ErrorCode =
  | "unknown-format"
  | "truncated"
  | "checksum"
  | "malformed"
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

/** An error as plain data. */
export interface Problem extends Place {
  code: ErrorCode;
  message: string;
}

/** All that the package throws. The message names the place, the cause and the way out. */
export class TfDataError extends Error implements Problem {
  override readonly name = "TfDataError";
  readonly code: ErrorCode;
  declare readonly path?: string;
  declare readonly offset?: number;
  declare readonly record?: number;
  declare readonly field?: string;

  constructor(code: ErrorCode, message: string, details: Place & ErrorOptions = {}) {
    super(message, details.cause === undefined ? undefined : { cause: details.cause });
    this.code = code;
    Object.assign(this, knownPlace(details));
  }
}

export function knownPlace({ path, offset, record, field }: Place): Place {
  return Object.fromEntries(Object.entries({ path, offset, record, field }).filter(([, value]) => value !== undefined));
}

export function invalidArgument(cause: string, field?: string): TfDataError {
  return new TfDataError("invalid-argument", field ? `${field}: ${cause}` : cause, { field: field || undefined });
}

/** Wraps what a file system, a network or a user's stream threw. */
export function ioError(cause: unknown, path?: string): TfDataError {
  if (cause instanceof TfDataError) return cause;
  const reason = cause instanceof Error ? cause.message : String(cause);
  return new TfDataError("io", path ? `${path}: ${reason}` : reason, { path, cause });
}
