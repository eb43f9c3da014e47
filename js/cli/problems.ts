// Presents the library's errors and warnings. Its messages name options, where the command must name flags.
import { type Problem, type Reason, type Warning, redactUrls } from "tfdata-wasm";

/** These replace the library's advice. An empty text means that the command has no such option. */
const ADVICE: Partial<Record<Reason, string>> = {
  "record-limit": "Raise the limit with --max-record-bytes",
  "element-limit": "Raise the limit with --max-element-bytes",
  "output-exists": "Pass --force to replace it",
  "missing-import": "Give the folder that holds it with --proto-path",
  "features-needed": "Declare each with --parse and leave the others out with --select, or read the whole of a file",
  "stream-already-read": "Save the input to a file first",
};

/** The spelling of options in any other advice, and that of the matching flags. */
const FLAGS: [RegExp, string][] = [
  [/(?:the option )?features: \{ "?(.*?)"?: "(\w+)" \}/g, "--features $1=$2"],
  [/read with their spec/g, "read with --spec-from DATASET"],
  [/`?onDamage`?: "skip"`?/g, "--skip-damage"],
  [/skip the damage/g, "--skip-damage"],
  [/`headers`|^headers(?=: )/g, "--header"],
  [/`records`: /g, "--records "],
  [/`(records|compression|select|split|drop|rename)`/g, "--$1"],
  [/`?limits\.(record|element)Bytes`?/g, "--max-$1-bytes"],
  [/ Give `spec` for their structure\./g, ""],
  [/^split: /g, "--split: "],
  [/^feature(?:s|Lists)\.(.*?): /g, "--parse $1: "],
  [/`features` declares/g, "--parse declares"],
  [/^index: /g, "--at: "],
  [
    /pass a Map from .*? TFRecord shards\./g,
    "name each shard, write train@N for N shards, or give --split for a TFDS folder.",
  ],
];

/** Returns the message of an error or a warning, with flags in place of options and with signed URLs hidden. */
export function describeProblem({ message, reason, advice }: Pick<Problem, "message" | "reason" | "advice">): string {
  const ownAdvice = reason && ADVICE[reason];
  if (advice && ownAdvice !== undefined && message.endsWith(advice)) {
    message = (message.slice(0, -advice.length) + ownAdvice).trimEnd();
  }
  return redactUrls(FLAGS.reduce((text, [option, flag]) => text.replace(option, flag), message));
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
