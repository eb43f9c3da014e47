// Pieces of Python source. Text from a file enters it only through `pythonString`.
import type { Dataset } from "../dataset/types.js";
import type { DType } from "../values/types.js";

const SERIES_LEAST = 4;

/** Everything that is not visible is escaped, so the literal is also safe in a comment and on a terminal. */
export function pythonString(text: string): string {
  const escape = (character: string): string => {
    if (character === '"' || character === "\\") return `\\${character}`;
    const hex = (character.codePointAt(0) as number).toString(16);
    return hex.length > 4 ? `\\U${hex.padStart(8, "0")}` : `\\u${hex.padStart(4, "0")}`;
  };
  return `"${text.replace(/["\\\p{C}\p{Zl}\p{Zp}]/gu, escape)}"`;
}

/** The narrowest dtypes stand under `tf.dtypes.experimental`, or under no name at all. */
export function pythonDtype(dtype: DType): string {
  return /^(float[48]_|u?int[24]$)/.test(dtype) ? `tf.as_dtype("${dtype}")` : `tf.${dtype}`;
}

/** Brackets around items that stand one to a line. */
export function block(opening: string, lines: string[], closing: string): string {
  const body = lines.map((line) => `    ${line}${line.startsWith("#") ? "" : ","}\n`).join("");
  return `${opening}${body && "\n"}${body}${closing}`;
}

/** A list of exactly these paths. A numbered series takes one line, however long it is. */
export function pythonPaths(paths: string[]): string {
  if (paths.length === 1) return `[${pythonString(paths[0])}]`;
  return (paths.length >= SERIES_LEAST && series(paths)) || block("[", paths.map(pythonString), "]");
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

export function pythonCompression({ compression }: Pick<Dataset, "compression">): string {
  return compression === "none" ? '""' : `"${compression.toUpperCase()}"`;
}

/** TensorFlow reads from disk, so a URL gives way to its file's name, and bytes with no name to `unnamed`. */
export function localPaths(files: Dataset["files"], unnamed: string): { paths: string[]; remark: string[] } {
  const paths = files.map(({ path }) => {
    if (!/^https?:\/\//i.test(path) || !URL.canParse(path)) return path || unnamed;
    const name = new URL(path).pathname.split("/").at(-1) ?? "";
    return new URLSearchParams(`name=${name.replace(/[+&]/g, encodeURIComponent)}`).get("name") || unnamed;
  });
  const renamed = paths.some((path, index) => path !== files[index].path);
  return { paths, remark: renamed ? ["# Give the path of a copy on disk."] : [] };
}
