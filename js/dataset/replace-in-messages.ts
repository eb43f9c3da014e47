// Puts the values that `replace` has changed back into messages, which only JavaScript can encode.
import { type Column, type TensorColumn, isValid } from "../values/columns.js";
import { rowsOf } from "../values/rows.js";
import type { Tensor } from "../values/types.js";
import type { HostFunction } from "./host-functions.js";
import type { OpenedSource } from "./opened-source.js";

/** Returns a part of a message with the values that a row has. */
type Assign = (old: unknown, row: number) => unknown;

const textDecoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** Returns the function that src/ops/replace asks for, if the records are messages of a type that can be encoded. */
export function messageEncoder({ messages, options }: OpenedSource): HostFunction | undefined {
  const type = options.records as { encode?(message: unknown): Uint8Array };
  if (!messages || typeof type.encode !== "function") return undefined;
  return () => ({
    call(out, _, batch) {
      const assign = assignerOf(batch.element!);
      for (let row = 0; row < batch.size; row++) {
        out.plain(type.encode!(assign(messages.decode(batch, row, {}), row)), "");
        out.endElement();
      }
    },
  });
}

function assignerOf(column: Column): Assign {
  const assign = validAssignerOf(column);
  return (old, row) => (isValid(column, row) ? assign(old, row) : old);
}

function validAssignerOf(column: Column): Assign {
  if (column.form === "null") return (old) => old;
  if (column.form === "tensors") return valuesAssignerOf(column);
  if (column.form === "list") {
    const assign = assignerOf(column.items);
    return (old, row) => Array.from(old as unknown[], (item, at) => assign(item, column.splits[row] + at));
  }
  const fields = column.fields.map((field) => [field, assignerOf(field)] as const);
  if (column.role === "choice") return (old, row) => fields.reduce((value, [, assign]) => assign(value, row), old);
  return (old, row) => {
    const message = old as Record<string, unknown>;
    for (const [field, assign] of fields)
      if (isValid(field, row)) message[field.name] = assign(message[field.name], row);
    return message;
  };
}

/** Each new value takes the JavaScript type of the old one. */
function valuesAssignerOf(column: TensorColumn): Assign {
  const rows = rowsOf(column) as Tensor[];
  const like = (old: unknown, value: unknown): unknown => {
    if (typeof old === "boolean") return !!value;
    if (!(value instanceof Uint8Array) || old instanceof Uint8Array) return value;
    // The engine holds an enum's value that has no name as its digits.
    const text = textDecoder.decode(value);
    return typeof old === "number" && /^-?\d+$/.test(text) ? Number(text) : text;
  };
  return (old, row) => {
    const { shape, data } = rows[row];
    return shape.length === 0 ? like(old, data[0]) : Array.from(old as unknown[], (item, at) => like(item, data[at]));
  };
}
