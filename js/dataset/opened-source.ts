// A source that the engine has opened, which a dataset and all its selections share.
import type { Warning } from "../errors.js";
import type { Schema } from "../features/schema.js";
import type { CoreSource } from "../generated/core.js";
import type { EngineBatch } from "../values/columns.js";
import type { DType } from "../values/types.js";
import type { Files } from "./files.js";
import type { HostFunctions } from "./host-functions.js";
import type { MessageReader } from "./messages.js";
import type { AnyOpenOptions } from "./options.js";
import type { Restorable } from "./restorable.js";
import type { Dataset, RecordKind } from "./types.js";

/** Rust's `Description`, and what the declarations and the TFDS metadata add to it. */
export interface Description {
  kind: Dataset["kind"];
  format: string;
  location: string;
  /** The name of the split that was opened, if the elements are all from one. */
  split?: string;
  /** Whether the folder is laid out as Hugging Face writes it. */
  isHuggingFace?: boolean;
  compression: Dataset["compression"];
  records?: RecordKind;
  hasSpec: boolean;
  hasSchema?: boolean;
  dtypes?: DType[];
  files: number[];
  warnings: Warning[];
  /** It is set if features are declared. */
  schema?: Schema;
}

/** The function that a user gave to `map`. */
export interface Mapping {
  /** Takes a batch that the engine has made for the function, and gives each row's result. */
  results(): Promise<(batch: EngineBatch) => (row: number) => unknown>;
}

export interface OpenedSource {
  core: Restorable<CoreSource>;
  files: Files;
  options: AnyOpenOptions;
  description: Description;
  functions: HostFunctions;
  /** It is set if the records are messages. */
  messages?: MessageReader;
  /** It is set if the elements are the results of `map`. */
  mapping?: Mapping;
}

/** The garbage collector cannot see WebAssembly's memory, so only the latest sources keep what speeds up `get`. */
const MAX_SOURCES_WITH_CACHES = 4;
let recentlyUsed: Restorable<CoreSource>[] = [];

export function noteUse({ core }: OpenedSource): void {
  recentlyUsed = [core, ...recentlyUsed.filter((other) => other !== core)];
  for (const old of recentlyUsed.splice(MAX_SOURCES_WITH_CACHES)) old.current?.use((source) => source.releaseCaches());
}
