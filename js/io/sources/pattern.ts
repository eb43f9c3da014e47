// Patterns for one name in a path. `*` is the only wildcard, and `name@N` stands for N numbered shards.

export interface NamePattern {
  /** With `name@N` spelt out. */
  text: string;
  matches: (name: string) => boolean;
}

/** `undefined` for a plain name. */
export function namePattern(name: string, isLast: boolean): NamePattern | undefined {
  const sharded = isLast ? /^(.+)@(\d+)(\..+)?$/s.exec(name) : null;
  if (!sharded) return name.includes("*") ? { text: name, matches: (other) => fits(name, other) } : undefined;
  const [, stem, digits, extension = "*"] = sharded;
  const count = digits.padStart(5, "0");
  const matches = (other: string) => {
    // Stricter than the text, which would also take `train-extra-00000-of-00004` for a shard of `train@4`.
    const parts = /^(.+)-\d+-of-(\d+)(.*)$/s.exec(other);
    return (
      parts !== null && Number(parts[2]) === Number(count) && fits(stem, parts[1]) && fits(extension, parts[3], true)
    );
  };
  return { text: `${stem}-*-of-${count}${extension}`, matches };
}

/** As in a shell, `*` passes over hidden files. An accent matches however the file system composes it. */
function fits(pattern: string, candidate: string, dotsToo = false): boolean {
  const name = candidate.normalize();
  const [first, ...middle] = pattern.normalize().split("*");
  const last = middle.pop();
  if (last === undefined) return name === first;
  if (!name.startsWith(first) || (first === "" && !dotsToo && name.startsWith("."))) return false;
  let at = first.length;
  for (const part of middle) {
    const found = name.indexOf(part, at);
    if (found < 0) return false;
    at = found + part.length;
  }
  return name.slice(at).endsWith(last);
}
