// The flag `--replace 'label:4=1,5=2'`.
import { InvalidArgumentError } from "commander";
import { type Dataset, type Replaceable, formatFieldPath } from "tfdata-wasm";
import { fieldArgument } from "./options.js";

/** A value in quotes is a string, whatever it looks like. */
interface Written {
  text: string;
  isQuoted: boolean;
}

/** For each field, its old values and their new ones. */
export type Replacements = Map<string, [old: Written, replacement: Written][]>;

const VALUE = String.raw`\s*("(?:[^"\\]|\\.)*"|'[^']*'|[^,="'\s](?:[^,=]*[^,=\s])?)\s*`;
const PAIR = new RegExp(`${VALUE}=${VALUE}(?:,|$)`, "gy");
const USAGE = `Write it as FIELD:OLD=NEW,OLD=NEW, with quotes around a value that is empty or holds , or =.`;

/** The pairs that several flags give for one field apply at once. */
export function parseReplacements(text: string, earlier: Replacements = new Map()): Replacements {
  const [, name, list] = /^(`.+?`|[^:]+):(.+)$/s.exec(text) ?? [];
  const matches = [...(list ?? "").matchAll(PAIR)];
  if (!name || matches.map(([pair]) => pair).join("") !== list) throw new InvalidArgumentError(USAGE);
  const field = fieldArgument(name.trim());
  const pairs = [...(earlier.get(field) ?? [])];
  for (const [old, replacement] of matches.map((match) => match.slice(1).map(parseValue))) {
    if (pairs.some(([known]) => known.text === old.text))
      throw new InvalidArgumentError(`"${old.text}" is replaced twice.`);
    pairs.push([old, replacement]);
  }
  return new Map(earlier).set(field, pairs);
}

function parseValue(text: string): Written {
  if (text.startsWith("'")) return { text: text.slice(1, -1), isQuoted: true };
  if (!text.startsWith('"')) return { text, isQuoted: false };
  try {
    return { text: JSON.parse(text) as string, isQuoted: true };
  } catch {
    throw new InvalidArgumentError(`${text} has an escape that JSON lacks.`);
  }
}

export function applyReplacements(dataset: Dataset, replacements: Replacements = new Map()): Dataset {
  for (const [field, pairs] of replacements) {
    // The library reads a string as the number that it spells, except where it may be the name of a class.
    const hasClasses = dataset.classNames.some(({ path }) => [path.join("."), formatFieldPath(path)].includes(field));
    const valueOf = ({ text, isQuoted }: Written): Replaceable =>
      hasClasses && !isQuoted && /^-?\d+$/.test(text) ? BigInt(text) : text;
    dataset = dataset.replace(field, new Map(pairs.map(([old, replacement]) => [valueOf(old), valueOf(replacement)])));
  }
  return dataset;
}
