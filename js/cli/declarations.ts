// The flags --parse and --features, which declare what a feature means.
import { InvalidArgumentError } from "commander";
import { closest } from "fastest-levenshtein";
import { type FeatureDeclaration, type OpenOptions, type Source, open } from "tfdata-wasm";
import { log } from "./terminal.js";

export type Declarations = Record<string, FeatureDeclaration>;

const SYNTAX = /^(.+)=\s*(\w+)\s*(?:\[([\d\s,?]*)\])?\s*(?::(\w+))?$/s;
const SAMPLE_SIZE = 100;

export function parseDeclaration(text: string, earlier: Declarations = {}): Declarations {
  const [, name, dtype, sizes, encoding] =
    SYNTAX.exec(text.replace(/(?<=[[,]\s*)(-1|None|null)(?=\s*[\],])/g, "?")) ?? [];
  if (!name) throw new InvalidArgumentError("Write it as pixels=uint8[28,28]:raw or boxes=float32[?,4].");
  const shape = sizes
    ?.split(",")
    .map((size) => size.trim())
    .filter(Boolean)
    .map((size) => (size === "?" ? null : Number(size)));
  return { ...earlier, [name]: { dtype, shape, encoding } as FeatureDeclaration };
}

/** The flag --features, which gives only dtypes. */
export function parseFeatures(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const pairs = text.split(",").map((pair) => /^(.*)[=:]\s*(\w+)$/s.exec(pair));
  if (!pairs.every((pair) => pair !== null)) throw new InvalidArgumentError("Write it as label=int64,score=float32.");
  return { ...earlier, ...Object.fromEntries(pairs.map(([, name, dtype]) => [name, dtype])) };
}

/** The flag does not say whether a name is a feature or a feature list, so the first records decide. They also show a misspelled name. */
export async function splitDeclarations(
  declarations: Declarations,
  source: Source,
  options: OpenOptions,
): Promise<OpenOptions> {
  const entries = Object.entries(declarations);
  const sample =
    Symbol.asyncIterator in Object(source)
      ? undefined
      : await open(source, {
          ...options,
          select: undefined,
          drop: undefined,
          rename: undefined,
          // Every part must get the same declarations, even one that has no records.
          shard: undefined,
          onDamage: "skip",
          onProgress: undefined,
        });
  const paths = (await sample?.summary({ limit: SAMPLE_SIZE }))?.fields.map(({ path }) => path) ?? [];
  const isSequence = (sample ?? options).records === "sequence-example";
  const names = paths.map((path) => (isSequence ? path.replace(/^\w+\./, "") : path));
  for (const [name] of sample?.spec || names.length === 0 ? [] : entries.filter(([name]) => !names.includes(name))) {
    log("warning", `--parse names "${name}", which the first records lack. Did you mean "${closest(name, names)}"?`);
  }
  if (!isSequence) return { features: declarations, otherFeatures: "keep" };
  const isList = ([name]: [string, unknown]) => paths.includes(`featureLists.${name}`);
  const features = Object.fromEntries(entries.filter((entry) => !isList(entry)));
  return { features, featureLists: Object.fromEntries(entries.filter(isList)), otherFeatures: "keep" };
}
