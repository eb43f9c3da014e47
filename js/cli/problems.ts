// Presents the library's errors and warnings. Its messages name options, where the command must name flags.
import { type NamedOption, type Problem, type Reason, type Warning, redactUrls } from "tfdata-wasm";
import { flagOf } from "./flag-names.js";

/** These replace the library's advice. An empty text means that the command has no such option. */
const ADVICE: Partial<Record<Reason, string>> = {
  "record-limit": "Raise the limit with --max-record-bytes",
  "element-limit": "Raise the limit with --max-element-bytes",
  "output-exists": "Pass --force to replace it",
  "missing-import": "Give the folder that holds it with --proto-path",
  "features-needed":
    "Pass --schema with the output of tfdata schema, declare each with --parse, or read the whole of a file",
  "invalid-schema": "Make the file for --schema with tfdata schema",
  "no-spec": "",
  "spec-needed": "Other elements, such as tuples, can be read with --spec-from DATASET",
  "copy-needed": "Write a copy with tfdata convert and the same flags, then run tfdata info on the copy",
  "stream-already-read": "Save the input to a file first",
};

/** The options whose flag is not simply their name, as `--round-floats` is for `roundFloats`. */
const FLAGS: Record<string, string | undefined> = {
  source: "train@N for N shards",
  headers: "--header",
  dtypes: "--features",
  features: "--parse",
  featureLists: "--parse",
  filter: "--where",
  index: "--at",
  onDamage: "--skip-damage",
  overwrite: "--force",
  "limits.recordBytes": "--max-record-bytes",
  "limits.elementBytes": "--max-element-bytes",
};

/** The options whose values the command leaves to the library to check. */
const OPTIONS_TO_CHECK = ["kind", "split", "dtypes", "features", "featureLists", "headers", "index"];

/** Returns the flag that does what the option does, with its value. */
function flagFor({ name, key, value }: Omit<NamedOption, "text">): string {
  const flag = FLAGS[name] ?? flagOf(name);
  if (value === undefined || name === "onDamage") return flag;
  // A bare dtype tells a writer how to store a feature, for which the command has a flag of its own.
  return key === undefined ? `${flag} ${value}` : `${name === "features" ? "--features" : flag} ${key}=${value}`;
}

/** Returns the message of an error or a warning, with flags in place of options and with signed URLs hidden. */
export function describeProblem({ message, reason, advice, options = [] }: Omit<Problem, "code">): string {
  const ownAdvice = reason && ADVICE[reason];
  if (advice && ownAdvice !== undefined && message.endsWith(advice)) {
    message = (message.slice(0, -advice.length) + ownAdvice).trimEnd();
  }
  return redactUrls(options.reduce((text, option) => text.replaceAll(option.text, () => flagFor(option)), message));
}

/** Describes an error about an argument, whose `field` is a path into the options, such as `features.label`. */
export function describeWrongOption(problem: Problem, flags: Record<string, string> = {}): string {
  const { field } = problem;
  const description = describeProblem(problem);
  if (!field || !description.startsWith(`${field}: `)) return description;
  const [name, ...keys] = field.split(".");
  if (!OPTIONS_TO_CHECK.includes(name)) return description;
  return [flags[name] ?? flagFor({ name }), keys.join(".")].join(" ").trimEnd() + description.slice(field.length);
}

/** Explains an unknown field, if its name is one that `--rename` has yet to give. */
export function describeEarlyName(field: string | undefined, renames: Record<string, string> = {}): string | undefined {
  if (field === undefined) return undefined;
  for (const [from, to] of Object.entries(renames)) {
    // A nested field stays in its group.
    const renamed = [to, from.replace(/[^.]*$/, () => to)].find((name) => `${field}.`.startsWith(`${name}.`));
    if (renamed === undefined || Object.hasOwn(renames, field)) continue;
    const old = from + field.slice(renamed.length);
    return `no element has the field "${field}" yet, because --rename applies last. Call it "${old}" in the other flags`;
  }
  return undefined;
}

/** Returns a copy for JSON output, with signed URLs hidden. */
export function redactProblem<T extends Problem | Warning>(problem: T): T {
  const { message, path, choices } = problem;
  return {
    ...problem,
    message: redactUrls(message),
    path: path && redactUrls(path),
    choices: choices?.map(redactUrls),
  };
}
