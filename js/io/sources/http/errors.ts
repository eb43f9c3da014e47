// The errors of HTTP sources. None of them shows a query string, a password or a control character from the server.
import { namedOptions } from "../../../errors.js";
import type { Details, TfDataError } from "../../../errors.js";
import { redactError, redactUrls } from "../../redact.js";
import { fileError } from "../errors.js";
import { serverExplanation, withoutSecrets } from "./explanation.js";

export function httpError(url: string, problem: string, details: Details & ErrorOptions): TfDataError {
  return fileError("io", redactUrls(url), printable(redactUrls(problem)), details);
}

/** Replaces the characters with which text from a server could control a terminal or reorder a message. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}\s]+/gu, " ");
}

/** Wraps what `fetch` or a response's body threw. */
export function networkError(url: string, problem: string, thrown: unknown, details: Details): TfDataError {
  const cause = redactError(thrown);
  // Node gives the specific cause in a nested error. A browser does not reveal it.
  const nested = cause.cause as { message?: string; code?: string } | undefined;
  return httpError(url, `${problem} (${nested?.message || nested?.code || cause.message})`, { ...details, cause });
}

/** Describes a response that does not deliver the file, and consumes its body. `remark` follows the status. */
export async function statusError(
  url: string,
  response: Response,
  {
    remark = response.ok ? ", which does not deliver the whole file" : "",
    explanation: known,
    ...details
  }: Details & { remark?: string; explanation?: string } = {},
): Promise<TfDataError> {
  const status = `${response.status} ${withoutSecrets(response.statusText, response).slice(0, 100)}`.trimEnd();
  const explanation = known ?? (await serverExplanation(url, response));
  const quotation = status.includes(explanation) ? "" : ` (${explanation})`;
  return httpError(url, `the server answered ${status}${quotation}${remark}`, {
    reason: "http-status",
    status: response.status,
    ...details,
    ...(response.status === 401 &&
      !details.advice && { advice: "Send valid credentials with `headers`", options: namedOptions("headers") }),
  });
}
