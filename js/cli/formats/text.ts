// JSON lines and CSV.
import { type DType, type Tensor, type Value, exportDataset } from "tfdata-wasm";
import { type Output, writeFileAtomically } from "../atomic-output.js";
import { printText } from "../stdout.js";
import { log } from "../terminal.js";
import type { Elements, OutputFormat } from "./types.js";

/** Every element may have new feature names, so the number that is tracked is bounded. */
const MAX_TRACKED_FEATURES = 100_000;

export const jsonLines: OutputFormat = {
  readsTextAs: "tfrecord",
  isFolder: () => false,
  write(elements, output, { plain }) {
    if (plain) return writeText(exportDataset(elements, { format: "jsonl", plain }), output);
    const { records } = elements;
    const checked =
      records === "example" && !elements.spec ? Object.assign(warnOfMixedKinds(elements), { records }) : elements;
    return writeText(exportDataset(checked, { format: "jsonl" }), output);
  },
};

export const csv: OutputFormat = {
  readsTextAs: "tfrecord",
  isFolder: () => false,
  write: (elements, output) => writeText(exportDataset(elements, { format: "csv" }), output),
};

function writeText(text: ReadableStream<Uint8Array>, output: Output): Promise<void> {
  return output.path === "-" ? printText(text) : writeFileAtomically(output, text);
}

/** Reading JSON lines gives each name one kind, so a feature with two kinds would not convert back. */
async function* warnOfMixedKinds(examples: Elements): AsyncGenerator<Value> {
  /** The kind of each feature so far, or `null` once it has had its warning. */
  const kinds = new Map<string, DType | null>();
  for await (const example of examples) {
    for (const [name, feature] of Object.entries(example as Record<string, Tensor | null>)) {
      const kind = kinds.get(name);
      if (!feature || kind === feature.dtype || kind === null) continue;
      if (kind) {
        log("warning", `${name} is both ${kind} and ${feature.dtype}, so these JSON lines will not convert back`);
        kinds.set(name, null);
      } else if (kinds.size < MAX_TRACKED_FEATURES) kinds.set(name, feature.dtype);
    }
    yield example;
  }
}
