import type { DatasetInfo } from "../worker/browse.js";
import type { Reader } from "../worker/connect.js";
import type { Input } from "../worker/input.js";

/** An open dataset, and the worker that reads its elements. */
export interface Session {
  input: Input;
  reader: Reader;
  info: DatasetInfo;
}

export const hasFeatures = ({ records }: DatasetInfo): boolean =>
  records === "example" || records === "sequence-example";
