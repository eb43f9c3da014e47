// Hides the secrets that a URL may contain, so that they do not appear in errors, logs or generated code.

/** A chain of causes could be circular. */
const MAX_CAUSES = 4;

/** A user name with or without a password. A password may contain a slash, which a port number never precedes. */
const CREDENTIALS = /:\/\/(?:[^\s/?#"]*|[^\s/?#":[]*:(?!\d*[/?#])[^\s"@]{0,256})@/g;

/** A URL up to its query, and the query. A path that was typed with spaces counts if `name=` starts its query. */
const QUERY = /(:\/\/(?:(?!:\/\/)[^\s?"])*|:\/\/(?:(?!:\/\/)[^\n?"])*(?=\?[\w%.-]+=))\?[^\s"<>]*[^\s"'<>.,:;)\]]/g;

/**
 * Replaces the query string and the user name and password of every URL in `text` with `REDACTED`, since they often
 * contain a signature or a token. `text` may be one URL or a whole message. File paths are left as they are.
 */
export function redactUrls(text: string): string {
  return text.replace(CREDENTIALS, "://REDACTED@").replace(QUERY, "$1?REDACTED");
}

/**
 * Copies an error and its causes, with the URLs in their messages redacted. Only the name and the code are kept beside
 * the message, because runtimes also put the URL in properties of their own.
 */
export function redactError(thrown: unknown, depth = 0): Error {
  const { name = "Error", message = thrown, code, cause } = Object(thrown) as Record<string, unknown>;
  const options = cause !== undefined && depth < MAX_CAUSES ? { cause: redactError(cause, depth + 1) } : undefined;
  return Object.assign(new Error(redactUrls(String(message)), options), { name }, code !== undefined && { code });
}
