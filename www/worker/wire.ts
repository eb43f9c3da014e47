// Lists a message's fields in wire order. The chosen type names and decodes the fields that it knows.
import { type DType, type MessageType, type Problem, type WireField, formatNumber, inspectWire } from "tfdata-wasm";
import { attempt } from "../values/content.js";
import { formatBytes, formatFieldValue, formatSize } from "../values/format.js";
import { typeNamed } from "./types.js";

export interface WireLine {
  depth: number;
  number: number;
  /** It is empty if the type has no such field. */
  name: string;
  /** True for a field that its message's type lacks, but not for the fields inside such a field. */
  isUnknown: boolean;
  wireType: string;
  text: string;
  tagStart: number;
  /** The payload runs from `start` to `end`. */
  start: number;
  end: number;
}

/** What is known about the fields at one level: a message's type, or the type of a map entry's value. */
export interface Scope {
  type?: MessageType;
  /** It is `null` in the entry of a map whose values are not messages. */
  entryValue?: MessageType | null;
}

const MAX_LINES = 200_000;
const MAX_LISTED_ITEMS = 40;

export function wireLines(bytes: Uint8Array, typeName: string): { lines: WireLine[]; problem?: Problem } {
  const lines: WireLine[] = [];
  let hasMore = false;
  const visit = (fields: WireField[], scope: Scope, depth: number): void => {
    for (const field of fields) {
      if (lines.length === MAX_LINES) return void (hasMore = true);
      const { number, wireType, offset: tagStart, payload } = field;
      const { name, text, inner } = describeField(field, scope, bytes.subarray(tagStart, payload.end));
      const isUnknown = !name && !field.cut && (scope.type !== undefined || scope.entryValue !== undefined);
      lines.push({ depth, number, name, isUnknown, wireType, text, tagStart, ...payload });
      if (inner) visit(field.fields ?? [], inner, depth + 1);
    }
  };
  const { fields, problem } = inspectWire(bytes);
  visit(fields, typeName ? { type: typeNamed(typeName) } : {}, 0);
  const limit: Problem = { code: "limit", message: `Only the first ${MAX_LINES} fields are listed.` };
  return { lines, problem: hasMore ? limit : problem };
}

const descriptorOf = (field: WireField, { type }: Scope) =>
  type?.descriptor.fields.find(({ number }) => number === field.number);

/** Returns the scope inside a field that the type declares as a message or a map. */
export function nestedScope(field: WireField, scope: Scope): Scope | undefined {
  if (field.wireType !== (descriptorOf(field, scope)?.group ? "group" : "delimited")) return undefined;
  if (scope.entryValue && field.number === 2) return { type: scope.entryValue };
  const known = descriptorOf(field, scope);
  const type = known?.type === "message" ? typeNamed(known.typeName as string) : undefined;
  return known?.map ? { entryValue: type ?? null } : type && { type };
}

/** `inner` is set for a field whose payload is listed too. */
function describeField(
  field: WireField,
  scope: Scope,
  bytes: Uint8Array,
): { name: string; text: string; inner?: Scope } {
  const size = formatSize(field.payload.end - field.payload.start);
  const known = descriptorOf(field, scope);
  const entryName = scope.entryValue === undefined ? undefined : ["key", "value"][field.number - 1];
  const inner = nestedScope(field, scope);
  if (inner) return { name: entryName ?? known?.name ?? "", text: size, inner };
  if (entryName) return { name: entryName, text: rawText(field) };
  const looksNested = field.fields && field.text === undefined;
  if (known?.type === "bytes" && looksNested) return { name: known.name, text: size, inner: {} };
  // One field by itself is a valid message, so the type can decode its sign, its enum or its packed list.
  const message = known && attempt(() => scope.type?.decode(bytes));
  if (message && !message.$unknown) {
    const value: unknown = message[known.jsonName];
    const items = Array.isArray(value) ? value : [value];
    const texts = items.slice(0, MAX_LISTED_ITEMS).map((item) => formatFieldValue(item, known.type));
    return { name: known.name, text: texts.join(", ") + (items.length > MAX_LISTED_ITEMS ? ", …" : "") };
  }
  const name = (field.cut && known?.name) || "";
  return looksNested ? { name, text: size, inner: {} } : { name, text: rawText(field) };
}

function rawText({ value, float, wireType }: WireField): string {
  if (value instanceof Uint8Array) return formatBytes(value, true);
  const dtype: DType = wireType === "fixed32" ? "float32" : "float64";
  return float === undefined ? String(value) : `${value}, or ${formatNumber(float, dtype)} as a float`;
}
