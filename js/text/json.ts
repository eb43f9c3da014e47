// Carries JSON values to and from the text that WebAssembly reads and writes, losing nothing on the way.
import { ValidationError, TooDeep, expected, from } from "../messages/validation-error.js";
import { MAX_DEPTH } from "../messages/schema.js";
import { classOf } from "../type-checks.js";

export type JsonValue = null | boolean | number | string | JsonValue[] | JsonObject;
export type JsonObject = { [key: string]: JsonValue };

/** Each level of messages, the root's too, may bring an array with it. */
const MAX_BRACKETS = 2 * (MAX_DEPTH + 1);
const MAX_FLOAT = (2 - 2 ** -23) * 2 ** 127;

/** `JSON.stringify` would drop the sign of -0, turn NaN into null, and make a rounded integer look exact. */
export function stringify(json: unknown): string {
  try {
    return textOf(json, 0);
  } catch (thrown) {
    throw thrown instanceof ValidationError ? thrown.toTfDataError() : thrown;
  }
}

function textOf(json: unknown, depth: number): string {
  if (typeof json === "number") return numberText(json);
  if (json === null || typeof json === "boolean" || typeof json === "bigint") return String(json);
  if (typeof json === "string") {
    if (!json.isWellFormed()) throw new ValidationError("the string has a lone surrogate, which UTF-8 cannot hold");
    return JSON.stringify(json);
  }
  if (!Array.isArray(json) && classOf(json) !== "Object") throw expected("a JSON value", json);
  if (depth === MAX_BRACKETS) throw new TooDeep();
  const inner = (value: unknown, step: string) => {
    try {
      return textOf(value, depth + 1);
    } catch (thrown) {
      throw from(thrown, json as object, step);
    }
  };
  if (Array.isArray(json)) return `[${Array.from(json, (item, index) => inner(item, `[${index}]`)).join()}]`;
  const members = Object.entries(json as object).filter(([, value]) => value !== undefined);
  return `{${members.map(([key, value]) => `${inner(key, `.${key}`)}:${inner(value, `.${key}`)}`).join()}}`;
}

function numberText(number: number): string {
  if (!Number.isFinite(number)) return `"${number}"`;
  if (Object.is(number, -0)) return "-0.0";
  return Number.isSafeInteger(number) ? String(number) : number.toExponential();
}

/** prost-reflect writes a map's entries in no fixed order, so they get that of the decoded `message`. */
export function inOrderOf(message: unknown, json: unknown): unknown {
  // A float's shortest digits can come back as its neighbour, or lie above the greatest, which Google refuses.
  if (typeof json === "number") return Math.fround(json) === message && Math.abs(json) <= MAX_FLOAT ? json : message;
  if (Array.isArray(json)) return json.map((item, index) => inOrderOf((message as unknown[])[index], item));
  if (typeof json !== "object") return json;
  const members = json as Record<string, unknown>;
  const present = Object.entries(message as object).filter(([key]) => Object.hasOwn(members, key));
  return Object.fromEntries(present.map(([key, value]) => [key, inOrderOf(value, members[key])]));
}
