// From parsed lines to elements, where a spec says what they hold.
import { TfDataError } from "../errors.js";
import { setOwn } from "../objects.js";
import { fieldPath } from "../values/describe.js";
import { type CoreSpec, toCoreSpec } from "../values/spec.js";
import type { Dict, Spec, Value } from "../values/types.js";
import { toCheckedDense, toCheckedRagged, toCheckedSparse } from "../write/leaves.js";
import { refusal } from "./json-column.js";
import { EmptyFeature, type Json } from "./json-parser.js";
import { type RowReader, mapValues } from "./json-rows.js";

export function specReader(spec: Spec): RowReader {
  const core = toCoreSpec(spec);
  return { read: (json) => valueOf(json, core, "") };
}

function valueOf(json: Json | undefined, spec: CoreSpec, path: string): Value {
  if (spec === "none") {
    if (json === null || json === undefined) return null;
    throw refusal(path, "must be null, as the spec says");
  }
  if ("optional" in spec) {
    return { kind: "optional", value: json === null || json === undefined ? null : valueOf(json, spec.optional, path) };
  }
  if (json === undefined) throw refusal(path, "is missing");
  if ("tuple" in spec) {
    if (!Array.isArray(json) || json.length !== spec.tuple.length) {
      throw refusal(path, `must be a list of ${spec.tuple.length}, as the spec says`);
    }
    return spec.tuple.map((item, index) => valueOf(json[index], item, fieldPath(path, index)));
  }
  if ("dict" in spec) return dictOf(json, spec.dict[1], path);
  if ("sparse" in spec) return toCheckedSparse(json instanceof Map ? mapValues(json, plain) : json, spec.sparse, path);
  if ("ragged" in spec) {
    const ragged = toCheckedRagged(plain(json), spec.ragged, path);
    return ragged.rowSplits.length > 0 ? ragged : ragged.values;
  }
  const [dtype, shape] = spec.tensor;
  if (dtype === "variant")
    throw new TfDataError("unsupported", `${path || "the element"} is a variant of unknown dtypes`);
  return toCheckedDense(plain(json), dtype, shape, path);
}

function dictOf(json: Json, fields: [string, CoreSpec][], path: string): Dict {
  if (!(json instanceof Map)) throw refusal(path, "must be an object, as the spec says");
  const dict: Dict = {};
  for (const [key, field] of fields) setOwn(dict, key, valueOf(json.get(key), field, fieldPath(path, key)));
  for (const key of json.keys()) {
    if (!Object.hasOwn(dict, key)) throw refusal(fieldPath(path, key), "is not in the spec, and would be lost");
  }
  return dict;
}

function plain(json: Json): unknown {
  return json instanceof EmptyFeature ? [] : json;
}
