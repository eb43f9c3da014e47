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
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", "#39": "'", nbsp: " " };

/** Returns a short text with no part of the query string in it, or an empty string. It consumes the body. */
export async function serverExplanation(url: string, response: Response): Promise<string> {
  // The body of a 404 rarely says more than its status, and the body of a 206 is data.
  const body = await readStart(response, response.status === 404 || response.status === 206 ? 0 : MAX_BODY_BYTES);
  if (body.includes("\0")) return "";
  const text = withoutQueries(explanationIn(body.trim()), [url, response.url]).replace(/\s+/g, " ").trim();
  return text.length > MAX_EXPLANATION_LENGTH ? `${text.slice(0, MAX_EXPLANATION_LENGTH)}…` : text;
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
  return text.replace(/&(amp|lt|gt|quot|apos|#39|nbsp);/g, (_, name: string) => ENTITIES[name]);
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
