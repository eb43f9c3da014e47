import type { DatasetInfo } from "../worker/browse.js";
import type { Reader } from "../worker/connect.js";
import type { Input } from "../worker/input.js";

/** An open dataset, and the worker that reads its elements. */
export interface Session {
  input: Input;
  reader: Reader;
  info: DatasetInfo;
}

/** Whether the elements are features as they are stored, which may differ from one record to the next. */
export const hasFeatures = ({ records, spec }: DatasetInfo): boolean =>
  !spec && (records === "example" || records === "sequence-example");
