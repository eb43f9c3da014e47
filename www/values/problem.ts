import { type Problem, TfDataError } from "tfdata-wasm";

/** Anything thrown, as plain data that keeps its code and place on the way out of a worker. */
export function toProblem(thrown: unknown): Problem {
  if (thrown instanceof Error && !(thrown instanceof TfDataError)) return { code: "io", message: thrown.message };
  const { code, message, path, offset, record, field } = thrown as Problem;
  return { code, message, path, offset, record, field };
}
