// Decodes records with a message type, which may be a built-in one, a loaded one, or one from another library.
import { TfDataError, definedDetails } from "../errors.js";
import type { FieldDescriptor, MessageDescriptor } from "../messages/types.js";
import type { EngineBatch } from "../values/columns.js";
import { dtypeOfField } from "../values/flatten-message.js";
import { writeMessage } from "../values/write-message.js";
import type { Files } from "./files.js";
import type { CallContext, HostFunction } from "./host-functions.js";
import { describeLocation, recordsOf, withLocation } from "./stored.js";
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

/** Returns the type and all that it contains, as lists of Rust's `MessageField`. It is empty without a descriptor. */
function listTypes(root: MessageDescriptor | undefined): object[][] {
  const positions = new Map<string, number>(root && [[root.typeName, 0]]);
  const types = root ? [root] : [];
  const positionOf = (type: MessageDescriptor): number =>
    positions.get(type.typeName) ?? positions.set(type.typeName, types.push(type) - 1).size - 1;
  const toCore = (field: FieldDescriptor) => ({
    name: field.jsonName,
    dtype: dtypeOfField(field),
    isText: field.type === "string" || field.type === "enum",
    message: field.message && positionOf(field.message),
    repeated: field.repeated,
    keyDtype: field.map && dtypeOfField({ type: field.keyType ?? "string" }),
    default: field.default,
  });
  const listed = [];
  for (const { fields } of types) listed.push(fields.map(toCore));
  return listed;
}

export class MessageReader {
  readonly #files: Files;
  readonly #type: RecordType<unknown>;
  readonly #descriptor: MessageDescriptor | undefined;
  #recordsToCheck = CHECKED_RECORDS;

  constructor(files: Files, type: RecordType<unknown>) {
    this.#files = files;
    this.#type = type;
    this.#descriptor = descriptorOf(type);
  }

  get typeName(): string {
    return String(this.#type.typeName);
  }

  get types(): object[][] {
    return listTypes(this.#descriptor);
  }

  /** The engine's `Messages::decode`. */
  readonly decodeForEngine: HostFunction = (context) => ({
    call: (out, _, batch) => {
      try {
        for (let row = 0; row < batch.size; row++) {
          writeMessage(out, this.decode(batch, row, context), this.#descriptor);
          out.endElement();
        }
      } catch (thrown) {
        // The engine takes the rows so far, and then asks about this one again.
        if (out.count === 0) throw thrown;
      }
    },
  });

  /** The engine's `Messages::validate`. */
  readonly validateForEngine: HostFunction = (context) => ({
    call: (out, _, batch) => {
      for (let row = 0; row < batch.size; row++) out.answer(this.#isValid(batch, row, context));
    },
  });

  decode(batch: EngineBatch, row: number, { onWarning }: CallContext): unknown {
    const [bytes] = recordsOf(batch, row);
    let message;
    try {
      message = this.#type.decode(bytes);
    } catch (thrown) {
      throw withLocation(this.#explain(thrown), describeLocation(this.#files, batch, row));
    }
    if (this.#recordsToCheck-- > 0 && unknownBytes(message, this.#descriptor) > bytes.length / 2) {
      this.#recordsToCheck = 0;
      const [prefix, location] = describeLocation(this.#files, batch, row);
      const cause = `most of its bytes are in fields that ${this.#type.typeName} lacks, so that is probably the wrong type.`;
      onWarning?.({ reason: "unlikely-type", message: prefix + cause, ...definedDetails(location) });
    }
    return message;
  }

  #isValid(batch: EngineBatch, row: number, context: CallContext): boolean {
    try {
      this.decode(batch, row, context);
      return true;
    } catch (thrown) {
      const error = thrown as TfDataError;
      if (!context.skipsDamage || error.code === "internal") throw error;
      context.onProblem?.({ code: error.code, message: error.message, ...definedDetails(error) });
      return false;
    }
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
