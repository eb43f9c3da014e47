// Reads the flat XML of S3's listings and errors.
import { unescapeXml } from "../http/explanation.js";

/** Returns the text of the first element with this name. */
export function textOf(xml: string, name: string): string | undefined {
  const [, text] = new RegExp(`<${name}>([^<]*)<`).exec(xml) ?? [];
  return text && unescapeXml(text);
}
