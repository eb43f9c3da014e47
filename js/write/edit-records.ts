// Drops and renames the features of stored `Example`s and `SequenceExample`s, and copies all their other bytes.
import { concatenate } from "../arrays.js";
import { CHUNKS, type Chunked } from "../chunk/chunk.js";
import { type RecordChunk, recordsOf } from "../chunk/record-chunk.js";
import type { FeatureEdits } from "../dataset/storage.js";
import { Feature, FeatureList } from "../generated/messages.js";

/** The numbers of the fields. Both kinds of record hold their features in a map, which is a list of entries. */
const [FEATURES, FEATURE_LISTS, ENTRY, KEY, VALUE] = [1, 2, 1, 1, 2];
const [VARINT, FIXED64, DELIMITED, START_GROUP, END_GROUP, FIXED32] = [0, 1, 2, 3, 4, 5];

const encoder = /* @__PURE__ */ new TextEncoder();
const decoder = /* @__PURE__ */ new TextDecoder("utf-8", { ignoreBOM: true });

/** The records are decoded too, so that damage and misspelt names are found as in any other pass. */
export async function* editedRecords(
  dataset: Chunked,
  edits: FeatureEdits,
  signal?: AbortSignal,
): AsyncGenerator<RecordChunk> {
  for await (const { records, size } of dataset[CHUNKS]({ signal, withRecords: true })) {
    if (size === 0) continue;
    const editMap = (map: Uint8Array, number: number) =>
      number === FEATURES || (number === FEATURE_LISTS && edits.isSequence)
        ? editFields(map, (entry, inner) => (inner === ENTRY ? editEntry(entry, number, edits) : entry))
        : map;
    const edited = Array.from({ length: size }, (_, row) => editFields(recordsOf(records!, row)[0], editMap));
    const bounds = new Uint32Array(size + 1);
    edited.forEach(({ length }, row) => (bounds[row + 1] = bounds[row] + length));
    yield { ...records!, bytes: concatenate(edited), bounds };
  }
}

function editEntry(entry: Uint8Array, map: number, { nameOf, isDeclared }: FeatureEdits): Uint8Array | undefined {
  let stored: string | undefined;
  editFields(entry, (payload, number) => {
    if (number === KEY) stored = decoder.decode(payload);
    return payload;
  });
  const name = nameOf(stored ?? "");
  if (name === undefined) return undefined;
  const isEncodedAgain = isDeclared(stored ?? "");
  if (name === (stored ?? "") && !isEncodedAgain) return entry;
  const rest = editFields(entry, (payload, number) => {
    if (number === KEY) return undefined;
    if (number !== VALUE || !isEncodedAgain) return payload;
    return map === FEATURES ? Feature.encode(Feature.decode(payload)) : FeatureList.encode(FeatureList.decode(payload));
  });
  const key = encoder.encode(name);
  return concatenate([header(KEY, key.length), key, rest]);
}

/** Replaces the payload of each delimited field of a valid message with what `edit` returns, or drops the field. */
function editFields(
  message: Uint8Array,
  edit: (payload: Uint8Array, number: number) => Uint8Array | undefined,
): Uint8Array {
  const parts: Uint8Array[] = [];
  let [at, copiedUpTo, groupDepth] = [0, 0, 0];
  function varint(): number {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = message[at++];
      value += (byte & 127) * scale;
      if (!(byte & 128)) return value;
    }
  }
  while (at < message.length) {
    const [start, tag] = [at, varint()];
    const [number, wireType] = [tag >>> 3, tag & 7];
    if (wireType === VARINT) varint();
    else if (wireType === FIXED64 || wireType === FIXED32) at += wireType === FIXED64 ? 8 : 4;
    else if (wireType === START_GROUP || wireType === END_GROUP) groupDepth += wireType === START_GROUP ? 1 : -1;
    else {
      const length = varint();
      const payload = message.subarray(at, (at += length));
      const edited = groupDepth > 0 ? payload : edit(payload, number);
      if (edited === payload) continue;
      parts.push(message.subarray(copiedUpTo, start));
      if (edited) parts.push(header(number, edited.length), edited);
      copiedUpTo = at;
    }
  }
  return parts.length === 0 ? message : concatenate([...parts, message.subarray(copiedUpTo)]);
}

function header(number: number, length: number): Uint8Array {
  const bytes = [(number << 3) | DELIMITED];
  for (; length > 127; length >>>= 7) bytes.push((length & 127) | 128);
  return Uint8Array.of(...bytes, length);
}
