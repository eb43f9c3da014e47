// Decodes only the fields that a condition or a grouping names.
import type { Chunk } from "../chunk/chunk.js";
import { type ChunkField, fieldsOf } from "../chunk/fields.js";
import { withDefault } from "../condition/defaults.js";
import { isInGroup, namesOfPath } from "../condition/values.js";
import type { Warning } from "../errors.js";
import type { FieldRequest, NamedFields, Pass, RecordSource } from "../select/types.js";
import { flattenSpec, fromCoreSpec } from "../values/spec.js";
import { FieldCheck } from "./field-check.js";
import { descriptorOf } from "./message-decoder.js";
import { isRecordType } from "./options.js";
import type { DatasetReader } from "./reader.js";

interface Sources {
  /** The records whose fields are wanted. */
  own: RecordSource;
  /** The records of the dataset that was opened. A field that any of them has is not misspelt. */
  all: RecordSource;
  /** Makes one pass, for these values of `select`. */
  decode(
    this: void,
    records: RecordSource,
    select: string[],
    onWarning: (warning: Warning) => void,
  ): AsyncIterable<Chunk>;
}

type ChunkFields = Omit<NamedFields, "confirm">;

export async function* readNamedFields(
  request: FieldRequest,
  { description, options, core }: DatasetReader,
  pass: Pass,
  { own, all, decode }: Sources,
): AsyncGenerator<NamedFields> {
  const descriptor = isRecordType(options.records) ? descriptorOf(options.records) : undefined;
  const check = new FieldCheck(request, description, descriptor);
  const [names, isSequence] = [[...request.fields.keys()], description.records === "sequence-example"];
  const features = names.flatMap((name) => namesOfPath(name, isSequence));
  const keys = (description.spec ? flattenSpec(fromCoreSpec(description.spec)) : [])
    .filter(({ path }) => features.some((name) => name === path || isInGroup(name, path) || isInGroup(path, name)))
    .map(({ keys }) => String(keys[Number(isSequence)]));
  const isShard = (options.shard?.count ?? 1) > 1;
  // A stream cannot be read twice, and a shard is not read twice for the sake of a warning.
  const canReadAhead = !core.files.hasStream && !isShard;
  let [isEmpty, isConfirmed] = [true, false];

  async function* read(records: RecordSource): AsyncGenerator<ChunkFields> {
    // The core knows the names of the features that it does not decode, and suggests one for each that it never finds.
    const onWarning = ({ choices = [] }: Warning) => choices.forEach((name) => check.note(name, null));
    for await (const chunk of decode(records, [...new Set([...features, ...keys])], onWarning)) {
      isEmpty = false;
      yield findFields(chunk, names, isSequence, check);
    }
  }

  /** Reads `rest` for as long as the check is not settled, and then reports its fault. */
  async function conclude(rest?: AsyncGenerator<ChunkFields>): Promise<void> {
    if (isConfirmed) return;
    try {
      while (rest && !check.isSettled && !(await rest.next()).done);
    } finally {
      await rest?.return(undefined);
    }
    const fault = isEmpty ? undefined : check.fault();
    if (fault && (!isShard || check.isRuledOut(fault.field))) throw fault;
    isConfirmed = true;
    if (!fault) return;
    // Another shard may have what this one lacks, and one task of many must not fail on a rare field.
    const { reason = "unknown-field", field, message } = fault;
    pass.onWarning({ reason, ...(field !== undefined && { field }), message: `In this shard, ${message}.` });
  }

  const confirm = async () => (canReadAhead ? conclude(read(all)) : undefined);
  const chunks = read(own);
  let isPaused = false;
  try {
    for (let next = await chunks.next(); !next.done; next = await chunks.next()) {
      isPaused = true;
      yield { ...next.value, confirm };
      isPaused = false;
    }
    await conclude(canReadAhead && own !== all ? read(all) : undefined);
  } finally {
    // A consumer that stops early must not miss the fault.
    if (isPaused && !canReadAhead) await conclude(chunks);
    await chunks.return(undefined);
  }
}

/** Also tells `check` of every field in the chunk. */
function findFields(chunk: Chunk, names: string[], isSequence: boolean, check: FieldCheck): ChunkFields {
  const stored = fieldsOf(chunk);
  const filled = fieldsWithDefaults(chunk, names) ?? stored;
  const isNested = chunk.form === "components";
  for (const { path, dtype } of filled) check.note(path, dtype, isNested);
  const byName = (find: (name: string) => ChunkField[]) => {
    const found = new Map(names.map((name) => [name, find(name)]));
    return (name: string) => found.get(name) ?? [];
  };
  const named = (fields: ChunkField[], name: string) =>
    fields.filter(({ path }) => namesOfPath(path, isSequence).includes(name));
  const fieldsNamed = byName((name) => named(stored, name));
  return {
    records: chunk.records!,
    fieldsNamed,
    fieldsWithDefaults: filled === stored ? fieldsNamed : byName((name) => named(filled, name)),
    fieldsWithin: byName((name) =>
      isNested && fieldsNamed(name).length === 0
        ? stored.filter(({ path }) => isInGroup(path, name))
        : fieldsNamed(name),
    ),
  };
}

/** Returns `undefined` if no default applies. */
function fieldsWithDefaults(chunk: Chunk, names: string[]): ChunkField[] | undefined {
  if (chunk.form !== "messages") return undefined;
  const messages = chunk.messages.map((stored) =>
    names.reduce((message, name) => withDefault(message, chunk.descriptor, name), stored),
  );
  return messages.some((message, row) => message !== chunk.messages[row])
    ? fieldsOf({ ...chunk, messages })
    : undefined;
}
