// The errors that several kinds of source have in common.
import { type Details, type ErrorCode, TfDataError, ioError } from "../../errors.js";
import { redactError, redactUrls } from "../redact.js";
import type { SourceFile } from "./types.js";

/** Creates an error whose message starts with the file's path, if the file has one. */
export function fileError(
  code: ErrorCode,
  path: string,
  problem: string,
  details: Details & ErrorOptions = {},
): TfDataError {
  return new TfDataError(code, path ? `${path}: ${problem}` : problem, { ...details, path: path || undefined });
}

/** Converts what a source threw to an `io` error. The error of a user's stream may quote a signed URL. */
export function sourceError(thrown: unknown, path?: string): TfDataError {
  const quotesSecret = !(thrown instanceof TfDataError) && redactUrls(String(thrown)) !== String(thrown);
  return ioError(quotesSecret ? redactError(thrown) : thrown, path || undefined);
}

export function fileChangedError(path: string, evidence: string): TfDataError {
  return fileError("io", path, `the file has changed since it was opened (${evidence})`, {
    reason: "file-changed",
    advice: "Open it again once nothing is writing to it",
  });
}

/** A folder's entry that throws `error` when it is read, so that it is a problem only if the dataset needs it. */
export function unreadableFile(name: string, path: string, error: unknown): SourceFile {
  return { kind: "file", name, path, size: null, open: () => ({ read: () => Promise.reject(error) }) };
}
