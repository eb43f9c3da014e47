import type { Value } from "../values/types.js";
import type { Chunk } from "./chunk.js";

export function rowsOf(chunk: Chunk): Value[] {
  if (chunk.elements) return chunk.elements();
  if (chunk.form === "messages") return chunk.messages as Value[];
  return chunk.form === "components" && chunk.columns[0].form === "values" ? chunk.columns[0].values : [];
}
