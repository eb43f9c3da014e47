// A message's fields with no schema, in the manner of `protoc --decode_raw`.
import type { WireField } from "tfdata-wasm";

export function wireLines(fields: WireField[], indent = ""): string[] {
  return fields.flatMap((field) => {
    const place = `# ${field.wireType}, at byte ${field.offset}${field.cut ? ", cut short" : ""}`;
    if (!field.fields || field.text !== undefined) return `${indent}${field.number}: ${valueText(field)}  ${place}`;
    return [`${indent}${field.number} {  ${place}`, ...wireLines(field.fields, `${indent}  `), `${indent}}`];
  });
}

function valueText({ value, float, text }: WireField): string {
  if (typeof value !== "bigint") {
    return text === undefined && value.length > 0
      ? `<${Buffer.from(value).toString("hex")}>`
      : JSON.stringify(text ?? "");
  }
  const signed = BigInt.asIntN(64, value);
  const reading = float ?? (signed < 0 ? signed : undefined);
  return reading === undefined ? String(value) : `${value} (${reading})`;
}
