// Opens an input with the library.
import { type Dataset, type OpenOptions, type Problem, listSplits, open } from "tfdata-wasm";
import { type Input, addressOf, chosenOptions, headersOf, toSource } from "./input.js";
import { withPlugIns } from "./plug-ins.js";
import { loadTypes, typeNamed } from "./types.js";

/** Damage is skipped unless `options` say otherwise, so that the page can show what is intact. */
export async function openInput(input: Input, options: OpenOptions = {}): Promise<Dataset> {
  await loadTypes(input);
  // Records that are read as bytes have no features to declare.
  const chosen = { ...chosenOptions(input), ...(options.records === "bytes" && { features: undefined }) };
  const records = (chosen.records ?? (input.records && typeNamed(input.records))) as OpenOptions["records"];
  const usual = { ...chosen, records, headers: headersOf(input), onDamage: "skip" as const };
  return withPlugIns((formats) => open(toSource(input), { ...usual, formats, ...options }));
}

export async function splitsOf(input: Input): Promise<string[]> {
  if ((input.folder ?? addressOf(input)) === undefined) return [];
  const options = { records: chosenOptions(input).records, headers: headersOf(input), onDamage: "skip" as const };
  return withPlugIns((formats) => listSplits(toSource(input), { ...options, formats }));
}

/** Prefers `train`. Only some of the splits may have been downloaded, and on a server only reading shows which. */
export async function splitToShow(input: Input, splits: string[]): Promise<string | undefined> {
  const preferred = splits.toSorted((a, b) => Number(b === "train") - Number(a === "train"));
  for (const split of splits.length > 1 ? preferred : []) {
    try {
      await (await openInput({ ...input, split }, { onDamage: "throw" })).slice(0, 1).count();
      return split;
    } catch (thrown) {
      if ((thrown as Problem).reason !== "missing-data") return split;
    }
  }
  return preferred[0];
}
