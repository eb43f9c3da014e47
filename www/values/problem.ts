// Converts the library's errors and warnings to what the page says about them.
import { type Problem, type Reason, TfDataError, type Warning, redactUrls } from "tfdata-wasm";

/** Converts anything that was thrown to plain data, because an `Error` loses its details when it leaves a worker. */
export function toProblem(error: unknown): Problem {
  if (error instanceof Error && !(error instanceof TfDataError)) return { code: "io", message: error.message };
  const { code, message, reason, advice, options, choices, path, offset, record, field } = error as Problem;
  return { code, message, reason, advice, options, choices, path, offset, record, field };
}

const OPEN_WHOLE_FOLDER = "Use Open folder, and choose the dataset’s whole folder.";
const WHAT_OPENS =
  "The viewer opens TensorFlow’s datasets and messages, Parquet, Arrow, NumPy, JSON lines, CSV and folders of pictures.";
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
  "several-datasets": "",
  "part-of-dataset": OPEN_WHOLE_FOLDER,
  "rest-left-out": "What follows cannot be trusted, so the rest of the file is left out.",
  "no-spec": "Copy the whole folder again.",
  "copy-needed": "Export it, and open the copy.",
  "wrong-compression": "Open the file again to have its compression detected.",
  "wrong-record-kind": "Choose another kind under Records. Every record can be read as bytes.",
  "ranking-list": "To see their fields by name, choose that type under Records.",
  "event-log": "Under Records, choose that type to see their fields by name, or scalars to see the logged numbers.",
  "unlikely-type": "Choose another type under Records.",
  "missing-import": "Drop that file too.",
  credentials: "Give a valid token with the address. For AWS keys, run tfdata view with the address instead.",
  "access-denied": "Ask the bucket's owner for permission to list and to read it.",
  "wrong-region": "Run tfdata view with the address instead.",
  "bucket-not-found": "Check the name of the bucket.",
  "missing-data": "Copy or download the missing file.",
  "folder-at-url":
    "Give the URL of one file, or of a TensorFlow Datasets version that has its dataset_info.json. For any other folder, give its s3:// or gs:// address, or download it and use Open folder.",
  "request-failed":
    "If the server is up, its owner must allow this page (CORS): GET from this origin with the headers Range and Authorization, and Content-Range exposed. Otherwise run tfdata view with the address, or download the file and use Open files.",
  "http-status": "Check the address, and that the link has not expired or needs a token.",
  "file-changed": "Open it again.",
};

/** Returns the message without the library's advice. */
export function causeOf({ message, advice }: Problem | Warning): string {
  const cause = advice && message.endsWith(advice) ? message.slice(0, -advice.length) : message;
  return redactUrls(cause).trimEnd().replace(/\.?$/, ".");
}

/** Returns the page's wording of an error or a warning. The library's advice stays unless it names an option. */
export function describeProblem(problem: Problem | Warning): string {
  const remedy = (problem.reason && REMEDIES[problem.reason]) ?? (problem.options?.length ? "" : undefined);
  return remedy === undefined ? redactUrls(problem.message) : `${causeOf(problem)} ${remedy}`.trimEnd();
}

/** Returns false for data that is intact but unsupported, too large, or not of the expected kind. */
export function isDamage({ code, reason }: Problem): boolean {
  const isOfOtherKind = reason === "wrong-record-kind" || reason === "feature-kind-needed";
  return ["truncated", "checksum", "malformed", "incomplete"].includes(code) && !isOfOtherKind;
}

/** Puts first the problems that cost the most, since only a few are shown. */
export function worstFirst(problems: Problem[]): Problem[] {
  const cost = (problem: Problem) => Number(isDamage(problem)) + Number(problem.reason === "rest-left-out");
  return problems.toSorted((a, b) => cost(b) - cost(a));
}
