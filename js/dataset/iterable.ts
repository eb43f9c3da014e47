// Makes the items of an iterable a dataset of the engine, so that every format can write them.
import { CoreSource } from "../generated/core.js";
import type { Role } from "../values/columns.js";
import { toCoreSpec } from "../values/spec.js";
import type { ValueWriter } from "../values/value-writer.js";
import { writeMessage } from "../values/write-message.js";
import { writeElement } from "../values/write-value.js";
import { Handle } from "../wasm/runtime.js";
import { EngineDataset } from "./engine-dataset.js";
import { Files } from "./files.js";
import { type HostFunction, addFunction } from "./host-functions.js";
import { descriptorOf } from "./messages.js";
import type { Description } from "./opened-source.js";
import { isRecordType } from "./options.js";
import { Restorable } from "./restorable.js";
import type { Rows } from "./rows.js";

/** Serializes the item at `index`. */
export type RowWriter = (out: ValueWriter, item: unknown, index: number) => void;

const BATCH_ROWS = 1024;
const BATCH_BYTES = 512 << 10;

/** A writer that converts plain values to tensors gives its own `write`, and the spec of what that writes. */
export function datasetOfRows(rows: Rows, write: RowWriter = usualWriter(rows), given = rows.spec): EngineDataset {
  const [id, functions] = addFunction(new Map(), nextRows(rows, write));
  const properties = {
    isStream: rows.isStream ?? "next" in rows,
    isShard: false,
    skipsDamage: false,
    hasSortedKeys: !given && typeof rows.records === "string",
    appliesSelect: false,
  };
  const spec = given ? toCoreSpec(given) : undefined;
  const open = () => new Handle(() => CoreSource.rows(id, properties, spec));
  const core = new Restorable(() => Promise.resolve(open()));
  const [files, description] = [new Files({ kind: "shards", files: [] }, {}), { files: [] } as unknown as Description];
  return EngineDataset.whole({ core, files, options: {}, description, functions });
}

function usualWriter({ records, spec }: Rows): RowWriter {
  if (isRecordType(records)) {
    const descriptor = descriptorOf(records);
    return (out, message) => writeMessage(out, message, descriptor);
  }
  const role: Role = spec || records === null ? "" : records === "sequence-example" ? records : "features";
  return (out, element) => writeElement(out, element, role, spec ?? undefined);
}

/** The rows before an error are delivered first, and the next call throws it. */
function nextRows(rows: Rows, write: RowWriter): HostFunction {
  return () => {
    let iterator: Iterator<unknown> | AsyncIterator<unknown> | undefined;
    let failure: { thrown: unknown } | undefined;
    const close = async () => {
      const open = iterator;
      iterator = undefined;
      await open?.return?.();
    };
    return {
      close,
      async call(out, position) {
        if (position === 0) {
          await close();
          failure = undefined;
          iterator = Symbol.asyncIterator in rows ? rows[Symbol.asyncIterator]() : rows[Symbol.iterator]();
        }
        // The first batch has one row, so that the output starts at once.
        const maxRows = position === 0 ? 1 : BATCH_ROWS;
        try {
          while (iterator && !failure && out.count < maxRows && out.byteLength < BATCH_BYTES) {
            const next = iterator.next();
            const { done, value } = ("then" in next ? await next : next) as IteratorResult<unknown, undefined>;
            if (done) iterator = undefined;
            else {
              write(out, value instanceof Promise ? await value : value, position + out.count);
              out.endElement();
            }
          }
        } catch (thrown) {
          failure = { thrown };
        }
        if (failure && out.count === 0) throw failure.thrown;
      },
    };
  };
}
