// Converts parsed lines to elements of a given spec.
import { TfDataError } from "../errors.js";
import { setOwn } from "../objects.js";
import { fieldPath } from "../values/describe.js";
import { type CoreSpec, toCoreSpec } from "../values/spec.js";
import { tensorOf } from "../values/tensor.js";
import type { DType, Dict, Spec, Value } from "../values/types.js";
import { toCheckedDense, toCheckedRagged, toCheckedSparse } from "../write/leaves.js";
import { fieldError } from "./json-column.js";
import { EmptyTensor, type Json, type JsonObject } from "./json-parser.js";
import { type RowReader, mapValues } from "./json-rows.js";

export function specReader(spec: Spec): RowReader {
  const core = toCoreSpec(spec);
  return { read: (json) => valueOf(json, core, "") };
}

function valueOf(json: Json | undefined, spec: CoreSpec, path: string): Value {
  if (spec === "none") {
    if (json === null || json === undefined) return null;
    throw fieldError(path, "must be null, as the spec says");
  }
  if ("optional" in spec) {
    if (json === null || json === undefined) return { kind: "optional", value: null };
    // The tag marks an optional that contains another optional, if that one alone would be written as null.
    const isNested = spec.optional !== "none" && "optional" in spec.optional;
    const isTagged = isNested && json instanceof Map && json.size === 1 && json.has("$optional");
    return { kind: "optional", value: valueOf(isTagged ? json.get("$optional") : json, spec.optional, path) };
  }
  if (json === undefined) throw fieldError(path, "is missing");
  if ("tuple" in spec) {
    if (!Array.isArray(json) || json.length !== spec.tuple.length) {
      throw fieldError(path, `must be a list of ${spec.tuple.length}, as the spec says`);
    }
    return spec.tuple.map((item, index) => valueOf(json[index], item, fieldPath(path, index)));
  }
  if ("dict" in spec) return dictOf(json, spec.dict[1], path);
  if ("sparse" in spec) return toCheckedSparse(json instanceof Map ? mapValues(json, plain) : json, spec.sparse, path);
  if ("ragged" in spec) {
    const ragged = toCheckedRagged(
      json instanceof Map ? raggedFromParts(json, spec.ragged[3], path) : plain(json),
      spec.ragged,
      path,
    );
    return ragged.rowSplits.length > 0 ? ragged : ragged.values;
  }
  const [dtype, shape] = spec.tensor;
  if (dtype === "variant") {
    throw new TfDataError("unsupported", `${path || "the element"} is a variant, whose dtypes the spec does not give`);
  }
  return toCheckedDense(plain(json), dtype, shape, path);
}

function dictOf(json: Json, fields: [string, CoreSpec][], path: string): Dict {
  if (!(json instanceof Map)) throw fieldError(path, "must be an object, as the spec says");
  const dict: Dict = {};
  for (const [key, field] of fields) setOwn(dict, key, valueOf(json.get(key), field, fieldPath(path, key)));
  for (const key of json.keys()) {
    if (!Object.hasOwn(dict, key)) throw fieldError(fieldPath(path, key), "is not in the spec, and would be lost");
  }
  return dict;
}

/** A ragged tensor is written in parts if it has no values, and nested lists would not show its inner sizes. */
function raggedFromParts(json: JsonObject, splitsDType: DType, path: string): unknown {
  const [values, rowSplits] = [json.get("values"), json.get("rowSplits")];
  if (json.size !== 2 || !(values instanceof EmptyTensor) || !Array.isArray(rowSplits)) {
    throw fieldError(path, "must be nested lists, since the spec says that it is ragged");
  }
  const splits = rowSplits.map((level) => tensorOf(level, splitsDType, fieldPath(path, "rowSplits")));
  return { kind: "ragged", values: plain(values), rowSplits: splits };
}

function plain(json: Json): unknown {
  if (!(json instanceof EmptyTensor)) return json;
  return json.shape.length === 1 ? [] : { ...tensorOf([], json.dtype, ""), shape: json.shape };
}
