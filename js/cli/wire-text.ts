// A message's fields with no schema, in the manner of `protoc --decode_raw`.
import { type Dataset, type WireField, detectContent, inspectWire } from "tfdata-wasm";
import { pluralize } from "./display.js";
import { usageError } from "./exit.js";
import { printableLines } from "./terminal.js";

/** In a dataset, longer bytes are described and not printed. */
const MAX_SHOWN_BYTES = 64;

/** Yields the fields of each record under a heading. */
export async function* wireText(dataset: Dataset): AsyncGenerator<string> {
  for await (const { index, records } of dataset.storedElements()) {
    if (records.length === 0) throw usageError("--format wire shows stored records, and this dataset has none");
    for (const [position, record] of records.entries()) {
      const { fields, problem } = inspectWire(record);
      const heading = `# element ${index}${records.length > 1 ? `, component ${position}` : ""}, ${pluralize(record.length, "byte")}`;
      const lines =
        problem && problem.code !== "limit"
          ? [`# not a protobuf message (${problem.message})`, bytesText(record, MAX_SHOWN_BYTES)]
          : [...wireLines(fields, MAX_SHOWN_BYTES), ...(problem ? [`# ${problem.message}`] : [])];
      yield printableLines(`${heading}\n${lines.join("\n")}\n\n`);
    }
  }
}

export function wireLines(fields: WireField[], maxBytes = Infinity, indent = ""): string[] {
  return fields.flatMap((field) => {
    const place = `# ${field.wireType}, at byte ${field.offset}${field.cut ? ", cut short" : ""}`;
    if (!field.fields || field.text !== undefined)
      return `${indent}${field.number}: ${valueText(field, maxBytes)}  ${place}`;
    return [`${indent}${field.number} {  ${place}`, ...wireLines(field.fields, maxBytes, `${indent}  `), `${indent}}`];
  });
}

function valueText({ value, float, text }: WireField, maxBytes: number): string {
  if (typeof value !== "bigint") {
    return text === undefined && value.length > 0 ? bytesText(value, maxBytes) : JSON.stringify(text ?? "");
  }
  const signed = BigInt.asIntN(64, value);
  const reading = float ?? (signed < 0 ? signed : undefined);
  return reading === undefined ? String(value) : `${value} (${Object.is(reading, -0) ? "-0.0" : reading})`;
}

function bytesText(bytes: Uint8Array, maxBytes: number): string {
  const hex = Buffer.from(bytes.subarray(0, maxBytes)).toString("hex");
  return bytes.length <= maxBytes
    ? `<${hex}>`
    : `<${hex}…> (${pluralize(bytes.length, "byte")}, ${detectContent(bytes)})`;
}
