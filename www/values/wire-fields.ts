// Decides how to show a record that has no schema, from its encoding alone.
import { type Tensor, type WireField, detectContent, inspectWire } from "tfdata-wasm";
import { attempt } from "./content.js";

const MAX_TABLE_FIELDS = 40;

/** Returns the fields of bytes that are a whole message, and not a picture, a serialized tensor or text. */
export function wireFields(bytes: Uint8Array): WireField[] | undefined {
  const content = detectContent(bytes);
  // A message that holds only text can look like text itself, but then it starts with the tag of field 1.
  if (content !== "binary" && !(content === "text" && bytes[0] === 0x0a)) return undefined;
  const view = attempt(() => inspectWire(bytes));
  return view && !view.problem && view.fields.length > 0 ? view.fields : undefined;
}

/** Text and pictures may parse as a message by chance, and so may packed numbers, with very large field numbers. */
export function nestedFields({ fields, text, value, wireType }: WireField): WireField[] | undefined {
  if (wireType === "group" || !fields) return fields;
  const content = detectContent(value as Uint8Array);
  const isMessage = text === undefined ? content === "binary" || content === "text" : text.startsWith("\n");
  return isMessage && fields.every(({ number }) => number < 20_000) ? fields : undefined;
}

/** Gives a tensor for each path of field numbers, such as `2.1`, for the table's columns. */
export function flattenWire(root: WireField[]): Record<string, Tensor> {
  const leaves = new Map<string, WireField[]>();
  const visit = (fields: WireField[], prefix: string): void => {
    for (const field of fields) {
      const [path, nested] = [`${prefix}${field.number}`, nestedFields(field)];
      if (nested) visit(nested, `${path}.`);
      else if (!leaves.get(path)?.push(field) && leaves.size < MAX_TABLE_FIELDS) leaves.set(path, [field]);
    }
  };
  visit(root, "");
  return Object.fromEntries(Array.from(leaves, ([path, fields]) => [path, toTensor(fields)]));
}

function toTensor(all: WireField[]): Tensor {
  const [{ wireType }] = all;
  const fields = all.filter((field) => field.wireType === wireType);
  const base = { kind: "tensor" as const, shape: [fields.length] };
  if (wireType === "delimited")
    return { ...base, dtype: "string", data: fields.map(({ value }) => value as Uint8Array) };
  if (wireType === "varint")
    return { ...base, dtype: "int64", data: BigInt64Array.from(fields, ({ value }) => value as bigint) };
  const floats = fields.map(({ float = NaN }) => float);
  return wireType === "fixed32"
    ? { ...base, dtype: "float32", data: Float32Array.from(floats) }
    : { ...base, dtype: "float64", data: Float64Array.from(floats) };
}
