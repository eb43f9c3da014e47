// Opens resolved files in the Rust core, and wraps the result.
import { selectSchema, selectedName, toCoreDeclarations } from "../features/schema.js";
import { cancelStreams } from "../io/sources/stream.js";
import type { ResolvedSource } from "../io/sources/types.js";
import type { MissingShard } from "../tfds/splits.js";
import { toCoreSpec } from "../values/spec.js";
import { CoreHandle } from "./core-handle.js";
import { Dataset } from "./dataset.js";
import { ElementReader } from "./element-reader.js";
import { FileReaders } from "./file-readers.js";
import { Files, type SplitSource } from "./files.js";
import { type AnyOpenOptions, toCoreOptions } from "./options.js";
import { checkNames } from "./projection.js";
import { DatasetReader, type Description } from "./reader.js";

/** What a TFDS split or a declaration adds to the files. */
export type Additions = Partial<Pick<Description, "schema" | "location" | "warnings" | "classNames">> & {
  missing?: MissingShard[];
};

const FIRST_CHUNK_BYTES = 1 << 12;

export async function openFiles(
  source: ResolvedSource | SplitSource,
  options: AnyOpenOptions,
  additions: Additions,
): Promise<Dataset> {
  const { schema, missing = [], warnings = [], ...overrides } = additions;
  if (schema && !schema.keepsOthers) {
    const paths = [...schema.leaves.map(({ path }) => path), ...schema.dicts].filter(({ length }) => length > 0);
    checkNames(
      "select",
      options.select ?? [],
      paths.map((path) => selectedName(schema, path)),
    );
  }
  const files = new Files(source, options);
  const handle = new CoreHandle(files, {
    ...toCoreOptions(options),
    ...("slices" in source && { kind: "tfds", missing }),
    ...(schema && { declarations: toCoreDeclarations(selectSchema(schema, options.select)) }),
    ...(schema?.isSequence && { records: "sequence-example" }),
    // With declarations, the other features of a SequenceExample are only those of its context.
    ...(schema && !schema.isSequence && { records: "example" }),
  });
  try {
    const core = await handle.get(options.signal);
    const description = { ...core.use((dataset) => dataset.describe() as Description), schema, ...overrides };
    if (schema) description.spec = toCoreSpec(schema.spec);
    description.warnings.push(...warnings);
    if (description.format === "array-record") {
      if (description.kind !== "tfds") description.kind = "array-record";
      description.compression = await chunkCompression(files, description.files[0], options.signal);
    }
    return new Dataset(new ElementReader(new DatasetReader(handle, description, options)));
  } catch (thrown) {
    cancelStreams(source);
    throw thrown;
  }
}

/** An ArrayRecord file states its compression in each chunk of records, and the file's signature comes before them. */
async function chunkCompression(
  files: Files,
  id: number | undefined,
  signal?: AbortSignal,
): Promise<Description["compression"]> {
  if (id === undefined) return "none";
  const readers = new FileReaders(files, { signal, peek: true });
  try {
    for (
      let offset: number | undefined = 0, tries = 0;
      offset !== undefined && tries < 4 && !files.container(id).compression;
      tries++
    ) {
      offset = (await readers.readRecords(id, 0, offset, FIRST_CHUNK_BYTES)).nextOffset;
    }
    return files.container(id).compression ?? "none";
  } finally {
    await readers.closeAll();
  }
}
