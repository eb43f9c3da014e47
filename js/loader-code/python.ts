// Formats parts of Python source. Text from a file enters it only through `pythonString`.
import type { Compression } from "../dataset/types.js";
import type { DType, Spec, SpecShape } from "../values/types.js";

const MIN_SERIES_LENGTH = 4;

/** Escapes the quote and every invisible character, so that the text is also safe in a comment and on a terminal. */
export function escapeText(text: string, quote: string): string {
  return text.replace(/["'\\\p{C}\p{Zl}\p{Zp}]/gu, (character) => {
    if (character === quote || character === "\\") return `\\${character}`;
    if (character === '"' || character === "'") return character;
    const hex = (character.codePointAt(0) as number).toString(16);
    return hex.length > 4 ? `\\U${hex.padStart(8, "0")}` : `\\u${hex.padStart(4, "0")}`;
  });
}

export function pythonString(text: string): string {
  return `"${escapeText(text, '"')}"`;
}

/** The narrowest dtypes have no attribute in `tf`. */
export function pythonDtype(dtype: DType): string {
  return /^(float[48]_|u?int[24]$)/.test(dtype) ? `tf.as_dtype("${dtype}")` : `tf.${dtype}`;
}

/** Puts brackets around items, with one item on each line. */
export function block(opening: string, lines: string[], closing: string): string {
  const body = lines
    .map((line) => `    ${line.replaceAll("\n", "\n    ")}${line.startsWith("#") ? "" : ","}\n`)
    .join("");
  return `${opening}${body && "\n"}${body}${closing}`;
}

/** Returns a list of exactly these paths. A numbered series takes one line, however long it is. */
export function pythonPaths(paths: string[]): string {
  if (paths.length === 1) return `[${pythonString(paths[0])}]`;
  return (paths.length >= MIN_SERIES_LENGTH && series(paths)) || block("[", paths.map(pythonString), "]");
}

function series(paths: string[]): string | undefined {
  const [first] = paths;
  for (const { 0: digits, index } of first.matchAll(/\d{1,9}/g)) {
    const [before, after, start] = [first.slice(0, index), first.slice(index + digits.length), Number(digits)];
    if (paths.every((path, at) => path === before + String(start + at).padStart(digits.length, "0") + after)) {
      const template = [before, after].map((part) => part.replaceAll("%", "%%")).join(`%0${digits.length}d`);
      return `[${pythonString(template)} % i for i in range(${start ? `${start}, ` : ""}${start + paths.length})]`;
    }
  }
  return undefined;
}

export function pythonCompression(compression: Compression): string {
  return compression === "none" ? '""' : `"${compression.toUpperCase()}"`;
}

export function pythonSpec(spec: Spec): string {
  switch (spec.kind) {
    case "none":
      return "tf.data.Dataset.from_tensors((0, None)).element_spec[1]";
    case "tensor":
      return `tf.TensorSpec(${pythonShape(spec.shape)}, ${pythonDtype(spec.dtype)})`;
    case "sparse":
      return `tf.SparseTensorSpec(${pythonShape(spec.shape)}, ${pythonDtype(spec.dtype)})`;
    case "ragged": {
      const [values, splits] = [spec.dtype, spec.rowSplitsDtype].map(pythonDtype);
      return `tf.RaggedTensorSpec(${pythonShape(spec.shape)}, ${values}, ${spec.raggedRank}, ${splits})`;
    }
    case "optional":
      return `tf.OptionalSpec(${pythonSpec(spec.value)})`;
    case "tuple":
      return `(${spec.items.map(pythonSpec).join(", ")}${spec.items.length === 1 ? "," : ""})`;
    case "dict": {
      const [keys, values] = [Object.keys(spec.fields).map(pythonString), Object.values(spec.fields).map(pythonSpec)];
      if (spec.name === undefined) return `{${keys.map((key, index) => `${key}: ${values[index]}`).join(", ")}}`;
      // A named tuple keeps its fields in their own order, whereas TensorFlow sorts the keys of a dict.
      const type = `namedtuple("Element", [${keys.join(", ")}], rename=True)`;
      return `${type}(${values.join(", ")})`;
    }
  }
}

export function pythonShape(shape: SpecShape): string {
  return shape ? `[${shape.map((size) => size ?? "None").join(", ")}]` : "None";
}
