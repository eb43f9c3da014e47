// The error for an object that is not a valid message. Its path is collected while the error propagates, so that a
// valid input does not pay for tracking one.
import { TfDataError, invalidArgument } from "../errors.js";
import { classOf } from "../type-checks.js";
import { MAX_DEPTH } from "./schema.js";

const SHOWN_CHARACTERS = 40;

export class ValidationError extends Error {
  /** The keys of the path, innermost first, each with the object that has that key. */
  readonly steps: { step: string; holder: object }[] = [];

  toTfDataError(): TfDataError {
    return invalidArgument(this.message, this.path(this.steps.length));
  }

  /** The outermost `count` steps. */
  protected path(count: number): string {
    const steps = this.steps.map(({ step }) => step).reverse();
    return steps.slice(0, count).join("").replace(/^\./, "");
  }
}

/** A cycle appears as endless nesting, so it is looked for only when the depth limit is reached. */
export class TooDeep extends ValidationError {
  override toTfDataError(): TfDataError {
    const holders = this.steps.map(({ holder }) => holder).reverse();
    const again = holders.findIndex((holder, index) => holders.indexOf(holder) < index);
    if (again >= 0) return invalidArgument("a message cannot contain itself, and this is a cycle", this.path(again));
    const field = this.path(holders.length);
    return new TfDataError("limit", `${field}: messages are nested more than ${MAX_DEPTH} deep`, { field });
  }
}

/** Notes that what was `thrown` came from a property, an index or a key of `holder`. */
export function from(thrown: unknown, holder: object, step: string): unknown {
  if (thrown instanceof ValidationError) thrown.steps.push({ step, holder });
  return thrown;
}

export function expected(what: string, value: unknown): ValidationError {
  return new ValidationError(`expected ${what}, got ${show(value)}`);
}

export function show(value: unknown): string {
  if (typeof value === "string") {
    return JSON.stringify(value.length > SHOWN_CHARACTERS ? `${value.slice(0, SHOWN_CHARACTERS)}…` : value);
  }
  if (typeof value === "bigint") return `${value}n`;
  return Object(value) === value ? classOf(value) : String(value);
}
