// Converts pasted text to bytes.
import { attempt } from "../values/content.js";

const ESCAPED: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };
const LITERAL = /\bb(?:'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)")/gs;

const bytesOf = (binary: string): Uint8Array<ArrayBuffer> =>
  Uint8Array.from(binary, (character) => character.charCodeAt(0));

/** Resolves the escapes in a Python bytes literal that has had its quotes removed. */
function unescaped(literal: string): string {
  return literal.replace(
    /\\(?:x([\da-fA-F]{2})|([0-3]?[0-7]{1,2})|([abfnrtv\\'"]))|\\|[^ -~]/g,
    (found, hex, octal, letter) => {
      if (letter) return ESCAPED[letter] ?? letter;
      if (hex || octal) return String.fromCharCode(hex ? parseInt(hex, 16) : parseInt(octal, 8));
      throw new Error(`That looks like a bytes literal, but has a stray ${JSON.stringify(found)} in it.`);
    },
  );
}

/**
 * Returns what is between the quotes of the bytes literal in a line of Python or in what Python printed, such as
 * `<tf.Tensor: shape=(), dtype=string, numpy=b'…'>`. Adjacent literals are one, as they are in Python.
 */
function literalIn(text: string): string | undefined {
  // After a backslash, the text is the inside of a literal, and a quote is one of its bytes.
  if (!/^[^\\'"]*\bb['"]/.test(text)) return undefined;
  const around = text.replace(LITERAL, "\0");
  if (/['"]|\\\S/.test(around.replace(/dtype=['"][^'"]*['"]/, "")))
    throw new Error("That looks like a bytes literal that lacks its closing quote. Copy all of it.");
  const count = around.match(/\0[\0\s\\]*/g)?.length ?? 0;
  if (count > 1) throw new Error(`That holds ${count} bytes literals. Paste one of them.`);
  return Array.from(text.matchAll(LITERAL), ([, single, double]) => single ?? double).join("");
}

/** Accepts hex (`0a 03`, `0x0a, 0x03`, `0a:03`), Python's `b'\n\x03'` with whatever is printed around it, and base64. */
export function pastedBytes(text: string): Uint8Array<ArrayBuffer> {
  const literal = literalIn(text);
  const unwrapped = text.trim().replace(/^(?:bytearray|bytes)\(\s*(.*?)\s*\)$/s, "$1");
  const bare = literal ?? unwrapped.replace(/^(["'])(.*)\1\s*[,;]?$/s, "$2");
  // Python's `b'…'` may hold printed hex or base64. If it holds anything else, its characters are the bytes.
  const isRaw = literal !== undefined && (unwrapped !== text.trim() || /[^\w+/=-]/.test(bare));
  if (isRaw || bare.includes("\\")) return bytesOf(unescaped(bare));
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
  // Base64 may wrap its lines, but never contains spaces. Text with spaces is prose, or hex with a typing error.
  const base64 = bare
    .replace(/\s*\n\s*/g, "")
    .replaceAll("-", "+")
    .replaceAll("_", "/");
  const binary = base64.includes(" ") ? undefined : attempt(() => atob(base64));
  if (binary !== undefined) return bytesOf(binary);
  throw new Error("That is neither hex nor base64. Paste bytes such as 0a 05 69 6d 61 67 65, or CgVpbWFnZQ==.");
}
