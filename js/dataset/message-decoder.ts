// Decodes records with a message type, which may be a built-in one, a loaded one, or one from another library.
import { type RecordChunk, withPlace } from "../chunk/record-chunk.js";
import { TfDataError, definedDetails } from "../errors.js";
import type { MessageDescriptor } from "../messages/types.js";
import { keepRows } from "../select/filter.js";
import type { Pass } from "../select/types.js";
import type { DatasetReader } from "./reader.js";
import type { RecordDecoder } from "./record-decoder.js";
import type { RecordType } from "./types.js";

/** A wrong type shows in the first records, so only those are searched for unknown fields. */
const CHECKED_RECORDS = 100;

/** An object from another library may have a `descriptor` of its own form. */
export function descriptorOf(type: RecordType<unknown>): MessageDescriptor | undefined {
  const { descriptor } = type as { descriptor?: MessageDescriptor };
  return descriptor?.typeName === type.typeName &&
    descriptor.fields?.every((field) => "repeated" in field && "type" in field)
    ? descriptor
    : undefined;
}

export class MessageReader {
  readonly #reader: DatasetReader;
  readonly #type: RecordType<unknown>;
  #recordsToCheck = CHECKED_RECORDS;

  constructor(reader: DatasetReader, type: RecordType<unknown>) {
    this.#reader = reader;
    this.#type = type;
  }

  decoder(pass: Pass): RecordDecoder {
    const messages: unknown[] = [];
    const descriptor = descriptorOf(this.#type);
    return {
      rows: () => messages.length,
      push: (records) => {
        for (let row = 0; row < records.size; row++) messages.push(this.#decode(records, row, pass));
      },
      take: () => ({ size: messages.length, form: "messages", messages: messages.splice(0), descriptor }),
    };
  }

  /** If the pass skips damage, it reports and leaves out the records that do not decode. Otherwise it fails at one. */
  async *validRecords(pass: Pass): AsyncGenerator<RecordChunk> {
    const skips = pass.verify || this.#reader.options.onDamage === "skip";
    for await (const records of this.#reader.records(pass)) {
      yield* keepRows(records, (row) => {
        try {
          this.#decode(records, row, pass);
          return true;
        } catch (thrown) {
          const error = thrown as TfDataError;
          if (!skips || error.code === "internal") throw error;
          pass.onProblem({ code: error.code, message: error.message, ...definedDetails(error) });
          return false;
        }
      });
    }
  }

  #decode(records: RecordChunk, row: number, pass: Pass): unknown {
    const bytes = records.bytes.subarray(records.bounds[row], records.bounds[row + 1]);
    let message;
    try {
      message = this.#type.decode(bytes);
    } catch (thrown) {
      throw withPlace(this.#explain(thrown), this.#reader.describePlace(records, row));
    }
    if (this.#recordsToCheck-- > 0 && unknownBytes(message, descriptorOf(this.#type)) > bytes.length / 2) {
      this.#recordsToCheck = 0;
      const [prefix, place] = this.#reader.describePlace(records, row);
      const cause = `most of its bytes are in fields that ${this.#type.typeName} lacks, so that is probably the wrong type.`;
      pass.onWarning({ reason: "unlikely-type", message: prefix + cause, ...definedDetails(place) });
    }
    return message;
  }

  /** The record arrived whole, so one that ends early is malformed and not truncated. */
  #explain(thrown: unknown): TfDataError {
    const own = thrown instanceof TfDataError ? thrown : undefined;
    if (own?.code === "internal") return own;
    // The offset within the record would be confused with that of the record.
    const cause = thrown instanceof Error ? thrown.message.replace(/^at byte \d+: /, "") : String(thrown);
    if (own?.code === "limit") return new TfDataError("limit", cause, { reason: "message-limit", field: own.field });
    const details = { reason: "wrong-record-kind", field: own?.field, cause: thrown } as const;
    return new TfDataError("malformed", `not a ${this.#type.typeName}: ${cause}`, details);
  }
}

function unknownBytes(message: unknown, descriptor: MessageDescriptor | undefined): number {
  if (!descriptor || typeof message !== "object" || !message) return 0;
  const fields = message as Record<string, object | undefined> & { $unknown?: Uint8Array };
  let length = fields.$unknown?.length ?? 0;
  for (const { jsonName, message: nested, repeated, map } of descriptor.fields) {
    const value = nested && fields[jsonName];
    for (const item of value && (repeated || map) ? Object.values(value) : [value])
      length += unknownBytes(item, nested);
  }
  return length;
}
