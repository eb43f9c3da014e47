// Writes JSON lines that other tools read as they are. Each field has one JSON type in all lines, as in Parquet.
import { isRecordType } from "../../dataset/options.js";
import { TfDataError } from "../../errors.js";
import type { FieldDescriptor, MessageDescriptor } from "../../messages/types.js";
import { byCodePoint, getOwn } from "../../objects.js";
import { fieldPath, isRecord, leafKind } from "../../values/describe.js";
import { dtypeOfField, fieldNamed, toData } from "../../values/flatten-message.js";
import type { Leaf, Tensor } from "../../values/types.js";
import { toBase64 } from "../json-writer.js";
import type { Survey } from "../survey.js";
import { type Exportable, hasFeatures } from "../types.js";

/** With more features than this, a missing one is left out and not written as null. */
const MAX_NULL_FEATURES = 1000;

/**
 * Returns the function that gives an element the structure of its line. It is an object of tensors and objects. A
 * missing feature becomes null, unless its path is `omitted`.
 */
export function plainRows(
  dataset: Exportable,
  survey: Survey,
  omitted?: Set<string>,
): (element: unknown) => Record<string, unknown> {
  const { records } = dataset;
  const isSequence = records === "sequence-example" && !dataset.spec;
  const featurePaths =
    hasFeatures(dataset) && survey.paths.length <= MAX_NULL_FEATURES ? survey.paths.sort(byCodePoint) : [];
  const blankAt = (prefix: string) =>
    Object.fromEntries(
      featurePaths
        .filter((path) => path.startsWith(prefix) && !omitted?.has(path))
        .map((path) => [path.slice(prefix.length), null]),
    );
  const blanks = new Map(
    isSequence ? ["context", "featureLists"].map((part) => [part, blankAt(`${part}.`)]) : [["", blankAt("")]],
  );

  function tensor(given: Tensor, path: string): Tensor {
    const isBinary = given.dtype === "string" && !survey.isText(path);
    return isBinary ? { ...given, data: toData((given.data as Uint8Array[]).map(toBase64), "string") } : given;
  }

  function value(given: unknown, path: string): unknown {
    if (leafKind(given)) {
      const leaf = given as Leaf;
      if (leaf.kind === "optional") return value(leaf.value, path);
      if (leaf.kind !== "tensor") return { ...leaf, values: tensor(leaf.values, path) };
      return tensor(leaf.shape.length === 1 && survey.isSingleFeature(path) ? { ...leaf, shape: [] } : leaf, path);
    }
    if (Array.isArray(given) && isSequence) return given.map((step) => value(step, path));
    if (!Array.isArray(given) && !isRecord(given)) return given;
    const children = Array.isArray(given) ? [...given.entries()] : Object.entries({ ...blanks.get(path), ...given });
    return Object.fromEntries(children.map(([key, child]) => [key, value(child, fieldPath(path, key))]));
  }

  return (element) => {
    if (isRecordType(records))
      return plainMessage(element, getOwn(records as never, "descriptor")) as Record<string, unknown>;
    const row = value(element, "");
    return isRecord(element) && !leafKind(element) ? (row as Record<string, unknown>) : { value: row };
  };
}

/** Scalars become tensors, so that a float always has a point, and a field named `kind` is not mistaken for a tensor's. */
function plainMessage(value: unknown, descriptor?: MessageDescriptor, field?: FieldDescriptor): unknown {
  if (Array.isArray(value)) return value.map((item) => plainMessage(item, descriptor, field));
  if (field?.type === "string" && value instanceof Uint8Array) {
    // Its base64 could not be told from the text that the field has in other lines.
    const cause = `${field.jsonName}: a string is not valid UTF-8, which plain JSON cannot hold`;
    throw new TfDataError("unsupported", cause, { field: field.jsonName, advice: "Use the tagged JSON lines" });
  }
  if (!isRecord(value)) {
    const dtype = typeof value === "string" ? "string" : field && typeof value !== "object" && dtypeOfField(field);
    return dtype ? { kind: "tensor", dtype, shape: [], data: toData([value], dtype) } : value;
  }
  const members = Object.entries(value).map(([key, item]) => {
    const inner = fieldNamed(descriptor, key);
    const convert = (part: unknown) => plainMessage(part, inner?.message, inner);
    return [
      key,
      inner?.map
        ? Object.fromEntries(Object.entries(item as object).map(([name, part]) => [name, convert(part)]))
        : convert(item),
    ];
  });
  return Object.fromEntries(members);
}
