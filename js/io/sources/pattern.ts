// Matches one name of a path against a pattern. `*` matches any text, `?` matches one character, and `name@N` matches
// the N numbered shards of `name`.

export interface NamePattern {
  /** The pattern, with `name@N` written out with wildcards. */
  text: string;
  matches: (name: string) => boolean;
}

export interface PatternOptions {
  /** `name@N` is a pattern only as the last name of a path. */
  isLastName: boolean;
  /** If false, `?` matches only itself. */
  questionMarkIsWildcard: boolean;
}

const SHARDED = /^(.+)@(\d+)(\.[^/]+)?$/s;

/** Returns the names of the shards that `name@N` stands for, where there is no folder to look in. */
export function shardNames(text: string): string[] | undefined {
  const [, stem, digits, extension = ""] = SHARDED.exec(text) ?? [];
  const pad = (number: number) => String(number).padStart(5, "0");
  const length = Number(digits);
  return length > 0 && length < 1e5
    ? Array.from({ length }, (_, index) => `${stem}-${pad(index)}-of-${pad(length)}${extension}`)
    : undefined;
}

/** Returns `undefined` if `text` is an ordinary name. */
export function parseNamePattern(text: string, options: PatternOptions): NamePattern | undefined {
  const wildcards = options.questionMarkIsWildcard ? ["*", "?"] : ["*"];
  // As in a shell, a wildcard does not match the leading dot of a hidden file.
  const matchesName = (pattern: string, name: string) =>
    (pattern.startsWith(".") || !name.startsWith(".")) && matchesWildcards(pattern, name, wildcards);

  const sharded = options.isLastName ? SHARDED.exec(text) : null;
  if (!sharded) {
    const hasWildcard = wildcards.some((wildcard) => text.includes(wildcard));
    return hasWildcard ? { text, matches: (name) => matchesName(text, name) } : undefined;
  }
  const [, stem, digits, extension = "*"] = sharded;
  const count = digits.padStart(5, "0");
  // This is stricter than the written-out pattern, which would match `train-extra-00000-of-00004` for `train@4`.
  const matches = (name: string) => {
    const parts = /^(.+)-\d+-of-(\d+)(.*)$/s.exec(name);
    if (!parts || Number(parts[2]) !== Number(count)) return false;
    return matchesName(stem, parts[1]) && matchesWildcards(extension, parts[3], wildcards);
  };
  return { text: `${stem}-*-of-${count}${extension}`, matches };
}

/** Both texts are normalized, because file systems differ in how they store accented letters. */
function matchesWildcards(pattern: string, text: string, wildcards: string[]): boolean {
  const characters = Array.from(text.normalize());
  const [first, ...middle] = pattern
    .normalize()
    .split("*")
    .map((part) => Array.from(part));
  const last = middle.pop();
  const occursAt = (part: string[], start: number) =>
    start + part.length <= characters.length &&
    part.every((wanted, index) => wanted === characters[start + index] || wildcards.includes(wanted));

  if (!occursAt(first, 0)) return false;
  if (!last) return first.length === characters.length;
  let position = first.length;
  for (const part of middle) {
    while (position <= characters.length && !occursAt(part, position)) position++;
    position += part.length;
  }
  const lastStart = characters.length - last.length;
  return position <= lastStart && occursAt(last, lastStart);
}
