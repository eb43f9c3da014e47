// Bytes as people paste them.
import { attempt } from "../values/content.js";

const ESCAPED: Record<string, string> = { n: "\n", r: "\r", t: "\t" };

const bytesOf = (binary: string): Uint8Array<ArrayBuffer> =>
  Uint8Array.from(binary, (character) => character.charCodeAt(0));

/** What Python prints for `SerializeToString()`, without its quotes. */
function unescaped(literal: string): string {
  return literal.replace(/\\(?:x([\da-f]{2})|([0-3][0-7]{2})|([nrt\\'"]))|\\|[^ -~]/gi, (found, hex, octal, letter) => {
    if (letter) return ESCAPED[letter] ?? letter;
    if (hex || octal) return String.fromCharCode(hex ? parseInt(hex, 16) : parseInt(octal, 8));
    throw new Error(`That looks like a bytes literal, but has a stray ${JSON.stringify(found)} in it.`);
  });
}

/** Takes hex (`0a 03`, `0x0a, 0x03`, `0a:03`), a bytes literal (`b'\n\x03'`), or else base64. */
export function pastedBytes(text: string): Uint8Array<ArrayBuffer> {
  const bare = text.trim().replace(/^b?(["'])(.*)\1$/s, "$2");
  if (bare.includes("\\")) return bytesOf(unescaped(bare));
  const groups = bare.split(/(?:^|[\s,:[\]]+)(?:0x)?/i).filter(Boolean);
  if (groups.length === 0) throw new Error("Nothing was pasted. Paste the bytes of a message as hex or base64.");
  if (groups.every((group) => /^[\da-f]+$/i.test(group))) {
    // A dump may wrap its lines in the middle of a byte.
    const isWhole = groups.every((group) => group.length % 2 === 0 || group.length > 16);
    const digits = groups.join("");
    if (!isWhole || digits.length % 2)
      throw new Error("That looks like hex with a digit missing: each byte takes two.");
    return Uint8Array.from(digits.match(/../g) ?? [], (pair) => parseInt(pair, 16));
  }
  // Base64 wraps its lines, but has no spaces between words: with those, this is prose, or hex with a slip in it.
  const base64 = bare
    .replace(/\s*\n\s*/g, "")
    .replaceAll("-", "+")
    .replaceAll("_", "/");
  const binary = base64.includes(" ") ? undefined : attempt(() => atob(base64));
  if (binary !== undefined) return bytesOf(binary);
  throw new Error("That is neither hex nor base64. Paste bytes such as 0a 05 69 6d 61 67 65, or CgVpbWFnZQ==.");
}
