// Finds the reason that a server gives in the body of an error response, such as an expired signature.
import { ignore, untilAborted } from "../../../promises.js";

const MAX_BODY_BYTES = 16 << 10;
const MAX_WAIT_MILLISECONDS = 2000;
const MAX_EXPLANATION_LENGTH = 300;
/** A shorter value in a query string is not a secret by itself, and could be an ordinary word of the explanation. */
const MIN_SECRET_LENGTH = 6;

/**
 * The elements in which S3, Cloud Storage and Azure explain an error. The other elements repeat the request, with its
 * credentials.
 */
const XML_EXPLANATIONS = /<(?:Code|Message|Details|AuthenticationErrorDetail)>([^<]*)/g;
/** These parts of a header are not secret, and occur in explanations. */
const COMMON_WORDS = /^(Bearer|Credential|Signature|[a-z]{2}(-[a-z]+)+-\d)$/;
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: " " };

const headerValues = /* @__PURE__ */ new WeakMap<Response, string[]>();

/** Remembers the values of the headers that were sent, since a server may quote them in its answer. */
export function noteSecrets(response: Response, values: string[]): Response {
  headerValues.set(
    response,
    values.flatMap((value) => [
      value,
      ...value.split(/[\s,=/]+/).filter((part) => part.length >= MIN_SECRET_LENGTH && !COMMON_WORDS.test(part)),
    ]),
  );
  return response;
}

export function withoutSecrets(text: string, response: Response): string {
  const secrets = (headerValues.get(response) ?? []).filter(({ length }) => length > 1);
  return secrets.reduce((rest, secret) => rest.replaceAll(secret, "REDACTED"), text);
}

/** Returns a short text with no header or part of the query string in it, or an empty string. It consumes the body. */
export async function serverExplanation(url: string, response: Response, isBucket = false): Promise<string> {
  // The body of a 404 says more than its status only for a bucket, and the body of a 206 is data.
  const isSkipped = (response.status === 404 && !isBucket) || response.status === 206;
  const body = await (isSkipped ? readStart(response, 0) : errorBody(response));
  if (body.includes("\0")) return "";
  const text = withoutQueries(withoutSecrets(explanationIn(body.trim()), response), [url, response.url])
    .replace(/\s+/g, " ")
    .trim();
  return text.length > MAX_EXPLANATION_LENGTH ? `${text.slice(0, MAX_EXPLANATION_LENGTH)}…` : text;
}

const errorBodies = /* @__PURE__ */ new WeakMap<Response, Promise<string>>();

/** Returns the start of the body, however often it is called. The text may hold secrets, so it must not be shown. */
export function errorBody(response: Response): Promise<string> {
  const body = errorBodies.get(response) ?? readStart(response, MAX_BODY_BYTES);
  errorBodies.set(response, body);
  return body;
}

/** The body may be endless, may stall or may fail. In each case, the text that has arrived is enough. */
async function readStart({ body }: Response, maxBytes: number): Promise<string> {
  if (!body || body.locked) return "";
  const reader = body.getReader();
  const decoder = new TextDecoder();
  const timeout = AbortSignal.timeout(MAX_WAIT_MILLISECONDS);
  let text = "";
  for (let remaining = maxBytes; remaining > 0;) {
    const chunk = await untilAborted(reader.read(), timeout).catch(ignore);
    if (!chunk?.value) break;
    text += decoder.decode(chunk.value.subarray(0, remaining), { stream: true });
    remaining -= chunk.value.length;
  }
  reader.cancel().catch(ignore);
  return text;
}

function explanationIn(body: string): string {
  if (body.startsWith("{")) return explanationInJson(body);
  if (!body.startsWith("<")) return body;
  const text = body.includes("<Error")
    ? Array.from(body.matchAll(XML_EXPLANATIONS), ([, content]) => content.replace(/\.$/, "")).join(": ")
    : body.replace(/<(script|style)\b.*?(?:<\/\1>|$)|<[^>]*>?/gis, " ");
  return unescapeXml(text);
}

export function unescapeXml(text: string): string {
  return text.replace(/&(amp|lt|gt|quot|apos|nbsp|#\d{1,6}|#x[\da-fA-F]{1,5});/g, (_, name: string) =>
    name.startsWith("#") ? String.fromCodePoint(Number(`0${name.slice(1)}`)) : ENTITIES[name],
  );
}

function explanationInJson(body: string): string {
  try {
    const { error, error_description, message, detail, reason } = JSON.parse(body);
    const candidates = [error?.message, error_description, message, detail, reason, error];
    return candidates.find((candidate) => typeof candidate === "string") ?? body;
  } catch {
    return body;
  }
}

/** A server may quote the request's path and query string, or one value from it, with or without percent escapes. */
function withoutQueries(text: string, urls: string[]): string {
  const queries = urls.map((url) => (URL.canParse(url) ? new URL(url).search.slice(1) : ""));
  const parameters = queries.flatMap((query) => query.split("&"));
  const values = parameters.map((parameter) => parameter.slice(parameter.indexOf("=") + 1));
  const decodedValues = values.map((value) => new URLSearchParams(`v=${value.replaceAll("+", "%2B")}`).get("v") ?? "");
  const secrets = [...parameters, ...values, ...decodedValues].filter((secret) => secret.length >= MIN_SECRET_LENGTH);
  return secrets
    .sort((a, b) => b.length - a.length)
    .reduce((rest, secret) => rest.replaceAll(secret, "REDACTED"), text.replace(/\?[\w%.-]+=\S*/g, "?REDACTED"));
}
