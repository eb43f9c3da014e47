// Converts the library's errors and warnings to what the page says about them.
import { type Problem, type Reason, TfDataError, type Warning, redactUrls } from "tfdata-wasm";

/** Converts anything that was thrown to plain data, because an `Error` loses its details when it leaves a worker. */
export function toProblem(error: unknown): Problem {
  if (error instanceof Error && !(error instanceof TfDataError)) return { code: "io", message: error.message };
  const { code, message, reason, advice, choices, path, offset, record, field } = error as Problem;
  return { code, message, reason, advice, choices, path, offset, record, field };
}

const OPEN_WHOLE_FOLDER = "Use Open folder, and choose the whole folder that TensorFlow wrote.";
const WHAT_OPENS =
  "The viewer opens TFRecord files, saved datasets, snapshots, JSON lines, CSV and binary protobuf messages.";
const TOO_LARGE = "The viewer cannot show data of this size. Use the tfdata command instead.";

/** What a person can do on this page. These replace the library's advice, which is written for programmers. */
const REMEDIES: Partial<Record<Reason, string>> = {
  "out-of-memory": TOO_LARGE,
  "record-limit": TOO_LARGE,
  "element-limit": TOO_LARGE,
  "json-text": "JSON lines need each element on a line of its own, as jq -c writes them.",
  "text-file": WHAT_OPENS,
  "unrecognized-file": WHAT_OPENS,
  "empty-file": "Check that the program that wrote it finished and closed it, or copy or download it again.",
  "empty-folder": OPEN_WHOLE_FOLDER,
  "several-datasets": "Choose the one to open.",
  "part-of-dataset": OPEN_WHOLE_FOLDER,
  "missing-metadata": "Copy the whole folder again, or use Open files to read the records of one .snapshot file.",
  "wrong-compression": "Open the file again to have its compression detected.",
  "wrong-record-kind": "Choose another kind under Records. Every record can be read as bytes.",
  "ranking-list": "To see their fields by name, choose that type under Records.",
  "event-log": "To see their fields by name, choose that type under Records.",
  "unlikely-type": "Choose another type under Records.",
  "missing-import": "Drop that file too.",
  credentials: "Give a valid token with the address. For AWS keys, run tfdata view with the address instead.",
  "access-denied": "Ask the bucket's owner for permission to list and to read it.",
  "wrong-region": "Run tfdata view with the address instead.",
  "bucket-not-found": "Check the name of the bucket.",
  "missing-data": "Copy or download the missing file.",
  "folder-at-url":
    "Give the URL of one file or of a TensorFlow Datasets version, or download the folder and use Open folder.",
  "request-failed":
    "If the server is up, its owner must allow this page (CORS): GET from this origin with the headers Range and Authorization, and Content-Range exposed. Otherwise run tfdata view with the address, or download the file and use Open files.",
  "http-status": "Check the address, and that the link has not expired or needs a token.",
  "file-changed": "Open it again.",
};

/** Returns the page's wording of an error or a warning: its cause, followed by a remedy that exists on the page. */
export function describeProblem({ message, reason, advice }: Problem | Warning): string {
  // The advice about another format, such as to extract an archive, suits everyone.
  const hasAdvice = advice && reason !== "other-format" && message.endsWith(advice);
  const cause = redactUrls(hasAdvice ? message.slice(0, -advice.length) : message).trimEnd();
  const remedy = reason && REMEDIES[reason];
  return remedy ? `${cause.replace(/\.$/, "")}. ${remedy}` : cause;
}

/** Returns false for data that is intact but unsupported, too large, or not of the chosen kind of record. */
export function isDamage({ code, reason }: Problem): boolean {
  return ["truncated", "checksum", "malformed", "incomplete"].includes(code) && reason !== "wrong-record-kind";
}
