// Turns an opened dataset's records into its elements. Every selection of that dataset shares this object.
import type { Chunk } from "../chunk/chunk.js";
import { PLACE_WIDTH, type RecordChunk } from "../chunk/record-chunk.js";
import { invalidArgument, namedOptions } from "../errors.js";
import type { FieldRequest, NamedFields, Pass, RecordSource } from "../select/types.js";
import type { CoreSpec } from "../values/spec.js";
import { IndexCache } from "./index-cache.js";
import { MessageReader, descriptorOf } from "./message-decoder.js";
import { readNamedFields } from "./named-fields.js";
import { isRecordType } from "./options.js";
import { Projection } from "./projection.js";
import { type DatasetReader, selectContent } from "./reader.js";
import { coreDecoder, decodeRecords } from "./record-decoder.js";
import type { OpenOptions } from "./types.js";

export class ElementReader {
  readonly reader: DatasetReader;
  readonly projection: Projection | undefined;
  /** It covers only the declared features if others are kept too. */
  readonly spec: CoreSpec | undefined;
  readonly #messages: MessageReader | undefined;
  /** The core cannot tell which messages are skipped as damage, so their indexes are kept here. */
  readonly #validIndexes: IndexCache | undefined;

  constructor(
    reader: DatasetReader,
    { select, drop, rename }: Pick<OpenOptions, "select" | "drop" | "rename"> = reader.options,
  ) {
    const { records, onDamage } = reader.options;
    const type = isRecordType(records) ? records : undefined;
    const messages = (this.#messages = type && new MessageReader(reader, type));
    if (messages && onDamage === "skip") this.#validIndexes = new IndexCache((pass) => messages.validRecords(pass));
    this.reader = reader;
    const { spec, schema, records: kind } = reader.content;
    this.spec = spec;
    if (drop == null && rename == null && !(type && select)) return;

    const isSequence = kind === "sequence-example";
    const projection = (this.projection = new Projection({ select: type && select, drop, rename }, isSequence));
    const fields = spec && spec !== "none" && "dict" in spec ? spec.dict[1] : undefined;
    if (!type && !fields && (spec || !kind || kind === "bytes")) {
      throw invalidArgument("`drop` and `rename` need elements with keys or features, and these have none", undefined, {
        options: namedOptions("drop", "rename"),
      });
    }
    const keys = schema?.isSequence ? schema.leaves.map(({ key }) => key) : fields?.map(([key]) => key);
    const names = type ? descriptorOf(type)?.fields.map(({ jsonName }) => jsonName) : keys;
    if (names && !schema?.keepsOthers) projection.check(names);
    this.spec = spec && projection.components({ size: 0, form: "components", spec, columns: [] }).spec!;
  }

  /** Whether writing the records as they are stored gives the same elements. */
  get isUnchanged(): boolean {
    const { select, features, featureLists, otherFeatures } = this.reader.options;
    return !select && !this.projection && (!(features ?? featureLists) || otherFeatures === "keep");
  }

  /** The records of all the elements. */
  readonly records: RecordSource = (pass) =>
    this.#messages && (this.#validIndexes || pass.verify || pass.validate)
      ? renumber(this.#messages.validRecords(pass))
      : this.reader.records(pass);

  /** Without a `selection`, the core decodes the records as it reads them, unless they are messages. */
  chunks(selection: RecordSource | undefined, pass: Pass, batchSize?: number): AsyncIterable<Chunk> {
    const source = selection ?? (this.#messages && this.records);
    const chunks = source ? this.#decode(source(pass), pass, batchSize) : this.reader.chunks(pass, batchSize);
    return this.projection ? project(chunks, this.projection, pass) : chunks;
  }

  async count(selection: RecordSource | undefined, pass: Pass): Promise<number> {
    const source = selection ?? (this.#messages && (this.#validIndexes || pass.verify) ? this.records : undefined);
    if (!source) return this.reader.count(pass);
    let count = 0;
    for await (const { size } of source({ ...pass, needs: "count" })) count += size;
    return count;
  }

  /** Returns a chunk with one element, or `undefined` past the end. */
  async chunkAt(index: number, pass: Pass): Promise<Chunk | undefined> {
    const stored = this.#validIndexes ? await this.#validIndexes.get(index, pass) : index;
    if (stored === undefined) return undefined;
    const { reader } = this;
    const chunks = this.#messages ? this.#decode(reader.recordsAt(stored, pass), pass) : reader.chunkAt(stored, pass);
    for await (const chunk of chunks) return this.projection?.chunk(chunk) ?? chunk;
    return undefined;
  }

  /** The names are those that are stored, whatever `select`, `drop` and `rename` say. */
  fields(source: RecordSource, request: FieldRequest, pass: Pass): AsyncIterable<NamedFields> {
    return readNamedFields(request, this.reader, pass, {
      own: source,
      all: this.records,
      decode: (records, select, onWarning) =>
        this.#decode(
          records({ ...pass, needs: undefined }),
          this.#messages ? pass : { ...pass, onWarning },
          undefined,
          selectContent(this.reader.description, select),
        ),
    });
  }

  #decode(records: AsyncIterable<RecordChunk>, pass: Pass, batchSize?: number, content = this.reader.content) {
    return decodeRecords(
      records,
      () => this.#messages?.decoder(pass) ?? coreDecoder(this.reader, content, pass),
      batchSize,
    );
  }
}

async function* project(chunks: AsyncIterable<Chunk>, projection: Projection, pass: Pass): AsyncGenerator<Chunk> {
  for await (const chunk of chunks) yield projection.chunk(chunk);
  projection.warnings().forEach((warning) => pass.onWarning(warning));
}

/** An element that is skipped as damage has no index. */
async function* renumber(chunks: AsyncIterable<RecordChunk>): AsyncGenerator<RecordChunk> {
  let index = 0;
  for await (const chunk of chunks) {
    for (let row = 0; row < chunk.size; row++) chunk.places[row * PLACE_WIDTH] = index++;
    yield chunk;
  }
}
