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
