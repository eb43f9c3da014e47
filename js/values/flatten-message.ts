// Converts a message to tensors, so that summaries, conditions and exports can treat its fields as they do features.
import { invalidArgument } from "../errors.js";
import type { FieldDescriptor, MessageDescriptor } from "../messages/types.js";
import { fieldPath } from "./describe.js";
import { ARRAY_TYPES } from "./dtypes.js";
import type { DType, Tensor } from "./types.js";

/** Messages nest 100 deep, and each level may also have a list. */
const MAX_DEPTH = 202;

const DTYPES_BY_TYPEOF: Record<string, DType | undefined> = { number: "float64", bigint: "int64", boolean: "bool" };

/** An enum becomes the text of its name. */
export function dtypeOfField({ type }: Pick<FieldDescriptor, "type">): DType {
  if (type === "float" || type === "double") return type === "float" ? "float32" : "float64";
  if (type === "bool") return type;
  return /\d/.test(type) ? (`${/^(u|f)/.test(type) ? "u" : ""}int${type.slice(-2)}` as DType) : "string";
}

const fieldMaps = /* @__PURE__ */ new WeakMap<MessageDescriptor, Map<string, FieldDescriptor>>();

export function fieldNamed(descriptor: MessageDescriptor | undefined, key: string): FieldDescriptor | undefined {
  if (descriptor && !fieldMaps.has(descriptor)) {
    fieldMaps.set(descriptor, new Map(descriptor.fields.map((field) => [field.jsonName, field])));
  }
  return descriptor && fieldMaps.get(descriptor)?.get(key);
}

/**
 * Returns a tensor for each field that holds values, by its path, such as `objects.box.width`. It is a scalar, unless
 * the path leads through a list: then it is a vector of the values in all the items. A map's keys are part of the path.
 *
 * Without a descriptor, the dtypes follow from the values. `onMessage` is called with the path of each nested message,
 * and `onValue` with the path of each value and its index in each list on that path.
 */
export function flattenMessage(
  message: unknown,
  descriptor?: MessageDescriptor,
  onMessage?: (path: string) => void,
  onValue?: (path: string, indexes: number[]) => void,
): Map<string, Tensor> {
  const fields = new Map<string, { dtype: DType; isList: boolean; values: unknown[] }>();
  const indexes: number[] = [];
  const valuesAt = (path: string, dtype: DType, isList: boolean): unknown[] => {
    if (!fields.has(path)) fields.set(path, { dtype, isList, values: [] });
    const field = fields.get(path)!;
    if (field.dtype === dtype) return field.values;
    throw invalidArgument(`holds both ${field.dtype} and ${dtype} values`, path);
  };

  function visit(value: unknown, path: string, isList: boolean, depth: number, field?: FieldDescriptor): void {
    if (depth > MAX_DEPTH) throw invalidArgument("is nested too deeply, or contains itself", "message");
    if (value === null || value === undefined || typeof value === "function") return;
    if (typeof value !== "object" || value instanceof Uint8Array) {
      valuesAt(path, field ? dtypeOfField(field) : (DTYPES_BY_TYPEOF[typeof value] ?? "string"), isList).push(value);
      onValue?.(path, [...indexes]);
    } else if (Symbol.iterator in value) {
      if (field && !field.message) valuesAt(path, dtypeOfField(field), true);
      const level = indexes.push(0) - 1;
      for (const item of value as unknown[]) {
        visit(item, path, true, depth + 1, field);
        indexes[level]++;
      }
      indexes.pop();
    } else {
      onMessage?.(path);
      for (const [key, item] of Object.entries(value)) {
        if (key.startsWith("$")) continue;
        const inner = fieldNamed(depth === 0 ? descriptor : field?.message, key);
        const entries = inner?.map ? Object.entries(item as object) : undefined;
        if (!entries) visit(item, fieldPath(path, key), isList, depth + 1, inner);
        for (const [name, entry] of entries ?? []) {
          onMessage?.(fieldPath(path, key));
          visit(entry, `${fieldPath(path, key)}.${name}`, isList, depth + 1, inner);
        }
      }
    }
  }

  visit(message, "", false, 0);
  return new Map(
    Array.from(fields, ([path, { dtype, isList, values }]) => {
      const shape = isList || values.length > 1 ? [values.length] : [];
      return [path, { kind: "tensor", dtype, shape, data: toData(values, dtype) }];
    }),
  );
}

export function toData(values: unknown[], dtype: DType): Tensor["data"] {
  if (dtype !== "string") return new (ARRAY_TYPES[dtype] as Float64ArrayConstructor)(values as number[]);
  return values.map((value) => (value instanceof Uint8Array ? value : new TextEncoder().encode(String(value))));
}
