// Parses the text of a condition. jsep builds a tree of JavaScript's syntax, of which only a small part is accepted.
import jsep from "jsep";
import { type TfDataError, invalidArgument } from "../errors.js";

export const COMPARISONS = ["==", "!=", "<", "<=", ">", ">="] as const;
const FUNCTIONS = ["len", "size", "min", "max", "sum", "has", "isnan", "contains"] as const;

export type Comparison = (typeof COMPARISONS)[number];
export type Scalar = number | bigint | string;

/** `at` is the position in the text. */
export type Node = { at: number } & (
  | { kind: "literal"; value: Scalar }
  | { kind: "field"; name: string }
  | { kind: "index" }
  | { kind: "call"; name: (typeof FUNCTIONS)[number]; field: string; text?: string }
  | { kind: "not"; operand: Node }
  | { kind: "binary"; operator: Comparison | "&&" | "||"; left: Node; right: Node }
);

/**
 * What a condition needs of a field, from the least to the most. `has()` needs nothing, `len()` and `size()` also take
 * a group of fields such as `steps`, and everything else needs a field with values.
 */
const FIELD_USES = ["presence", "extent", "values"] as const;
export type FieldUse = (typeof FIELD_USES)[number];

export interface Condition {
  text: string;
  root: Node;
  /** Every field that is named, with its most demanding use. */
  fields: Map<string, FieldUse>;
}

const MAX_LENGTH = 20_000;
const SHOWN_CHARACTERS = 30;

/** `\0` before a digit is matched whole, so that it is refused as JavaScript's strict mode refuses octal escapes. */
const ESCAPE = /\\(?:x[\da-fA-F]{2}|u[\da-fA-F]{4}|u\{[\da-fA-F]+\}|0\d|\r\n|.)/gs;
const SIMPLE_ESCAPES: Record<string, string | undefined> = {
  ...{ 0: "\0", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" },
  ...{ '"': '"', "'": "'", "/": "/", "\\": "\\" },
};

type Expression = jsep.CoreExpression & { at?: number };

/** Where the token that jsep is reading starts. There is one for each level of brackets. */
let tokenStarts: number[] = [];

// jsep does not note positions, and has no names in backticks.
jsep.hooks.add("gobble-token", function (this: jsep.HookScope, environment) {
  const at = this.index;
  tokenStarts.push(at);
  // jsep skips the second hook after a number that it has read itself.
  if (/[\d.]/.test(this.char)) environment.node = this.gobbleNumericLiteral();
  if (environment.node || this.char !== "`") return;
  const [quoted, name] = /^`((?:[^`]|``)*)`/.exec(this.expr.slice(at)) ?? this.throwError("Unclosed backtick");
  this.index += quoted.length;
  environment.node = this.gobbleTokenProperty({ type: "Identifier", name: name.replaceAll("``", "`"), isQuoted: true });
});
jsep.hooks.add("after-token", ({ node }) => {
  const at = tokenStarts.pop();
  if (node) (node as Expression).at ??= at;
});

/** The message quotes the text from the position on, so that it also points at the place on one line. */
export function conditionError(text: string, at: number, cause: string): TfDataError {
  const rest = text.slice(at, at + SHOWN_CHARACTERS);
  const place = `column ${at + 1} of the condition, ${rest.trim() ? `at ${JSON.stringify(rest)}` : "at its end"}`;
  return invalidArgument(`${place}: ${cause}`, undefined, { reason: "invalid-condition", offset: at });
}

export function parseCondition(text: string): Condition {
  if (text.length > MAX_LENGTH)
    throw conditionError(text, MAX_LENGTH, `a condition has at most ${MAX_LENGTH} characters`);
  const fields = new Map<string, FieldUse>();
  const startOf = (node: Expression): number =>
    node.at ??
    startOf((node.left ?? node.test ?? (node.body as jsep.Expression[] | undefined)?.[0] ?? { at: 0 }) as Expression);
  const fail = (node: Expression, cause: string): never => {
    throw conditionError(text, startOf(node), cause);
  };

  function nameOf(node: Expression): string {
    if (node.type === "Identifier") return node.name;
    const isTupleItem = node.type === "ArrayExpression" && node.elements.length === 1;
    const step = (isTupleItem ? node.elements[0] : node.type === "MemberExpression" && node.property) as Expression;
    if (!step) return fail(node, "expected the name of a field");
    const parent = isTupleItem ? "" : nameOf(node.object as Expression);
    if (!isTupleItem && !node.computed) return `${parent}.${nameOf(step)}`;
    return Number.isInteger(step.value)
      ? `${parent}[${step.value as number}]`
      : fail(node, "expected the position of a tuple's item");
  }

  function useField(node: Expression, use: FieldUse = "values"): string {
    const name = nameOf(node);
    if (FIELD_USES.indexOf(use) >= FIELD_USES.indexOf(fields.get(name) ?? use)) fields.set(name, use);
    return name;
  }

  function convertCall({ callee, arguments: given }: jsep.CallExpression, at: number): Node {
    const name = FUNCTIONS.find((name) => name === callee.name);
    if (!name) throw conditionError(text, at, `the functions are ${FUNCTIONS.join(", ")}`);
    const [field, second] = given as Expression[];
    const part =
      name === "contains" && typeof second?.value === "string" ? (literalOf(second, text) as string) : undefined;
    if (name === "contains" ? part === undefined || given.length !== 2 : given.length !== 1) {
      throw conditionError(text, at, `write it as ${name}(field${name === "contains" ? ', "text"' : ""})`);
    }
    const use = name === "has" ? "presence" : name === "len" || name === "size" ? "extent" : "values";
    return { at, kind: "call", name, field: useField(field, use), text: part };
  }

  function convert(node: Expression): Node {
    const at = startOf(node);
    switch (node.type) {
      case "Literal":
        return node.value === null
          ? fail(node, "use !has(field) for a missing field")
          : { at, kind: "literal", value: literalOf(node, text) };
      case "CallExpression":
        return convertCall(node, at);
      case "UnaryExpression": {
        const operand = convert(node.argument as Expression);
        if (node.operator === "!") return { at, kind: "not", operand };
        const isNumber = node.operator !== "~" && operand.kind === "literal" && typeof operand.value !== "string";
        if (!isNumber) return fail(node, "a condition has no arithmetic");
        return { ...operand, at, value: node.operator === "-" ? -(operand.value as number) : operand.value };
      }
      case "BinaryExpression": {
        const [left, right] = [node.left, node.right] as Expression[];
        const operator = [...COMPARISONS, "&&" as const, "||" as const].find(
          (known) => known === node.operator.replace(/^([=!]=)=$/, "$1"),
        );
        if (!operator) {
          const cause = `${node.operator} is not an operator here. A name with such characters needs backticks, as in \`image/height\``;
          throw conditionError(text, text.lastIndexOf(node.operator, startOf(right) - 1), cause);
        }
        // JavaScript would compare the result of the first comparison, which nobody means.
        const isChained =
          left.at === undefined && [operator, left.operator].every((each) => /^[<>]/.test(each as string));
        if (isChained) return fail(node, "comparisons cannot be chained. Join them with &&");
        return { at, kind: "binary", operator, left: convert(left), right: convert(right) };
      }
      case "Compound":
        return node.body.length > 1
          ? fail(node.body[1] as Expression, "expected an operator, such as ==, && or ||")
          : fail(node, "the condition is empty");
      default:
        if (node.name === "$index" && !node.isQuoted) return { at, kind: "index" };
        return { at, kind: "field", name: useField(node) };
    }
  }

  try {
    tokenStarts = [];
    return { text, root: convert(jsep(text) as Expression), fields };
  } catch (thrown) {
    if (thrown instanceof RangeError) throw conditionError(text, 0, "it is nested too deeply");
    const { index, description } = thrown as { index?: number; description?: string };
    if (index === undefined) throw thrown;
    const hint = text[index] === "=" ? ". Write == to compare" : "";
    throw conditionError(text, index, `${description?.replace(/^./, (first) => first.toLowerCase())}${hint}`);
  }
}

/** jsep rounds large integers, and drops the backslash of each escape that it does not know. */
function literalOf({ value, raw, at = 0 }: Expression, text: string): Scalar {
  if (typeof value !== "string") return /^\d{16,}$/.test(raw as string) ? BigInt(raw as string) : Number(value);
  return (raw as string).slice(1, -1).replace(ESCAPE, (escape, offset: number) => {
    const characters = unescape(escape.slice(1));
    if (characters !== undefined) return characters;
    throw conditionError(text, at + 1 + offset, "this is not a valid escape. Write \\\\ for a backslash");
  });
}

/** Takes what follows the backslash. */
function unescape(escape: string): string | undefined {
  if (/^[\n\r\u2028\u2029]/.test(escape)) return "";
  if (!/^[xu]./.test(escape)) return SIMPLE_ESCAPES[escape];
  const codePoint = parseInt(escape.replace(/^(x|u\{?)/, ""), 16);
  return codePoint <= 0x10ffff ? String.fromCodePoint(codePoint) : undefined;
}
