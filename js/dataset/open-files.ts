// Opens resolved files in the Rust core, and wraps the result.
import { type Warning, invalidArgument } from "../errors.js";
import { toCoreDeclarations } from "../features/schema.js";
import { CoreSource } from "../generated/core.js";
import { cancelStreams } from "../io/sources/stream.js";
import type { ResolvedSource } from "../io/sources/types.js";
import type { MissingShard } from "../tfds/splits.js";
import { Handle } from "../wasm/runtime.js";
import { Dataset } from "./dataset.js";
import { EngineDataset } from "./engine-dataset.js";
import { Files, type SplitSource } from "./files.js";
import { addFunction } from "./host-functions.js";
import { MessageReader } from "./messages.js";
import type { Description, OpenedSource } from "./opened-source.js";
import { type AnyOpenOptions, isRecordType, toCoreOptions } from "./options.js";
import { Restorable } from "./restorable.js";
import { runJob, runToEnd, toWarning } from "./run-job.js";
import { structureOf } from "./structure.js";

/** What a TFDS split or a declaration adds to the files. */
export type Additions = Partial<Pick<Description, "schema" | "location" | "split" | "warnings">> & {
  missing?: MissingShard[];
  /** Options of the engine that `open()` does not have. */
  coreOptions?: object;
};

/** Hugging Face's `save_to_disk` writes this beside the files of each split. */
const SAVE_TO_DISK_STATE = "state.json";

/** Rust's `Origin`. */
type Origin = Pick<Description, "split" | "isHuggingFace"> & { warning?: Warning };

export async function openFiles(
  source: ResolvedSource | SplitSource,
  options: AnyOpenOptions,
  additions: Additions,
): Promise<Dataset> {
  const { schema, missing = [], warnings = [], coreOptions, ...overrides } = additions;
  const files = new Files(source, options);
  const origin: Origin = {};
  const core = openSource(files, origin, {
    ...toCoreOptions(options),
    ...coreOptions,
    ...("slices" in source && { kind: "tfds", missing }),
    ...(schema && { declarations: toCoreDeclarations(schema) }),
    // With declarations, the other features of a SequenceExample are only those of its context.
    ...(schema && { records: schema.isSequence ? "sequence-example" : "example" }),
  });
  try {
    const found = (await core.get(options.signal)).use((opened) => opened.describe() as Description);
    if (!found.records && isRecordType(options.records)) {
      throw invalidArgument(`message types do not apply to the kind ${found.kind}`, "records");
    }
    // Only records are decoded by the declarations alone.
    const declared = found.records ? schema : undefined;
    const description = {
      ...found,
      split: origin.split,
      isHuggingFace: origin.isHuggingFace || (files.has(SAVE_TO_DISK_STATE) && found.kind === "arrow"),
      schema: declared,
      ...overrides,
      warnings: [...found.warnings, ...warnings, ...(origin.warning ? [origin.warning] : [])].map(toWarning),
    };
    const opened = { core, files, options: { ...options }, description, functions: new Map() };
    const engine = EngineDataset.whole(withMessages(opened));
    return new Dataset(
      engine,
      (await engine.core.get()).use((dataset) => structureOf(dataset, description)),
    );
  } catch (thrown) {
    cancelStreams(source);
    throw thrown;
  }
}

/** It fills in `origin`. */
function openSource(
  files: Files,
  origin: Origin,
  options: { skipDamage?: boolean; [name: string]: unknown },
): Restorable<CoreSource> {
  return new Restorable(async (signal) => {
    const root = await files.root(signal);
    const job = { files, peek: true, signal, skipsDamage: options.skipDamage };
    const [opened, found] = await runToEnd(runJob<[CoreSource, Origin]>(() => CoreSource.open(root, options), job));
    Object.assign(origin, found);
    return new Handle(() => opened);
  });
}

function withMessages(source: OpenedSource): OpenedSource {
  const { records } = source.options;
  if (!isRecordType(records)) return source;
  const messages = new MessageReader(source.files, records);
  const [decode, withDecode] = addFunction(source.functions, messages.decodeForEngine);
  const [validate, functions] = addFunction(withDecode, messages.validateForEngine);
  const core = source.core.derive((bytes) => bytes.asMessages(messages.typeName, messages.types, decode, validate));
  return { ...source, core, functions, messages };
}
