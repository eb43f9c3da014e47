// A message's fields in wire order, named and read by the chosen type where it knows them.
import { type MessageType, type Problem, type WireField, inspectWire, messageType } from "tfdata-wasm";
import { attempt } from "../values/content.js";
import { clip, formatBytes, formatSize } from "../values/format.js";

export interface WireLine {
  depth: number;
  number: number;
  /** Empty where the type has no such field. */
  name: string;
  wireType: string;
  text: string;
  /** Where the tag starts; the payload runs from `start` to `end`. */
  head: number;
  start: number;
  end: number;
}

/** What is known of the fields at one level: a message's type, or for a map's entry the type of its value. */
type Scope = { type?: MessageType; entryValue?: MessageType | null };

const MAX_LINES = 200_000;
const SHOWN_ITEMS = 40;

export function wireLines(bytes: Uint8Array, typeName: string): { lines: WireLine[]; problem?: Problem } {
  const lines: WireLine[] = [];
  let isCut = false;
  const visit = (fields: WireField[], scope: Scope, depth: number): void => {
    for (const field of fields) {
      if (lines.length === MAX_LINES) return void (isCut = true);
      const { number, wireType, offset: head, payload } = field;
      const { name, text, inner } = explain(field, scope, bytes.subarray(head, payload.end));
      lines.push({ depth, number, name, wireType, text, head, ...payload });
      if (inner) visit(field.fields ?? [], inner, depth + 1);
    }
  };
  const { fields, problem } = inspectWire(bytes);
  visit(fields, { type: messageType(typeName) }, 0);
  const limit: Problem = { code: "limit", message: `only the first ${MAX_LINES} fields are listed` };
  return { lines, problem: isCut ? limit : problem };
}

/** Gives `inner` for a field whose payload is to be listed too. */
function explain(
  field: WireField,
  { type, entryValue }: Scope,
  whole: Uint8Array,
): { name: string; text: string; inner?: Scope } {
  const size = formatSize(field.payload.end - field.payload.start);
  if (entryValue !== undefined && field.number <= 2) {
    if (field.number === 1) return { name: "key", text: rawText(field) };
    return entryValue
      ? { name: "value", text: size, inner: { type: entryValue } }
      : { name: "value", text: rawText(field) };
  }
  const known = type?.descriptor.fields.find(({ number }) => number === field.number);
  if (known && (known.map || known.type === "message") && field.wireType === "delimited") {
    const held = known.type === "message" ? messageType(known.typeName ?? "") : undefined;
    return { name: known.name, text: size, inner: known.map ? { entryValue: held ?? null } : { type: held } };
  }
  // One field alone is a valid message, so the type itself reads signs, enums and packed lists.
  const alone = known && attempt(() => type?.decode(whole));
  const isNested = field.fields && field.text === undefined;
  if (known?.type === "bytes" && isNested) return { name: known.name, text: size, inner: {} };
  if (alone && !alone.$unknown)
    return { name: known.name, text: valueText(alone[known.jsonName], known.type === "string") };
  return isNested ? { name: "", text: size, inner: {} } : { name: "", text: rawText(field) };
}

function valueText(value: unknown, quoted: boolean): string {
  if (value instanceof Uint8Array) return formatBytes(value, true);
  if (!Array.isArray(value)) return quoted ? JSON.stringify(clip(String(value), 200)) : String(value);
  const items = value.slice(0, SHOWN_ITEMS).map((item) => valueText(item, quoted));
  return items.join(", ") + (value.length > SHOWN_ITEMS ? ", …" : "");
}

function rawText({ value, float }: WireField): string {
  if (value instanceof Uint8Array) return formatBytes(value, true);
  return float === undefined ? String(value) : `${value}, or ${float} as a float`;
}
