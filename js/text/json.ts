// Carries JSON values to and from the text that WebAssembly reads and writes, losing nothing on the way.
import { ValidationError, TooDeep, expected, from } from "../messages/validation-error.js";
import { MAX_DEPTH } from "../messages/schema.js";
import { getOwn } from "../objects.js";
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

/**
 * prost-reflect writes a map's entries in no fixed order, so they get that of the decoded `message`. The two differ in
 * structure at a well-known type or a custom JSON name, and the JSON is then kept as it is.
 */
export function inOrderOf(message: unknown, json: unknown): unknown {
  if (typeof json === "number" && typeof message === "number") {
    // A float's shortest digits can come back as its neighbour, or lie above the greatest, which Google refuses.
    const isSameFloat = Math.abs(json - message) <= Math.abs(message) * 2 ** -22;
    return isSameFloat && (Math.fround(json) !== message || Math.abs(json) > MAX_FLOAT) ? message : json;
  }
  if (typeof json !== "object" || typeof message !== "object" || !json || !message) return json;
  const [fields, members] = [message, json] as Record<string, unknown>[];
  if (Array.isArray(json)) return json.map((item, index) => inOrderOf(fields[index], item));
  const keys = new Set([...Object.keys(fields).filter((key) => Object.hasOwn(members, key)), ...Object.keys(members)]);
  return Object.fromEntries(Array.from(keys, (key) => [key, inOrderOf(getOwn(fields, key), members[key])]));
}
