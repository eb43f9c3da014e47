// Evaluates a condition on the columns of a chunk.
import type { ChunkField } from "../chunk/fields.js";
import { byCodePoint } from "../objects.js";
import { itemsPerValue } from "../values/dtypes.js";
import { type Comparison, type Condition, type Node, type Scalar, conditionError } from "./parse.js";
import { valuesInRow } from "./values.js";

type Test = (row: number) => boolean;

/** Every part of a condition has some values in each row. A truth value is 0 or 1. */
interface Operand {
  values: (row: number) => ArrayLike<Scalar>;
  /** A feature can have both in one chunk, or neither. */
  hasText?: boolean;
  hasNumbers?: boolean;
  isFloat32?: boolean;
}

/** JavaScript orders a `bigint` and a `number` exactly, but `===` never finds them equal. */
const COMPARE: Record<Comparison, (a: Scalar, b: Scalar) => boolean> = {
  "==": (a, b) => a <= b && a >= b,
  "!=": (a, b) => !(a <= b && a >= b),
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
};

const [FALSE, TRUE] = [[0], [1]];
const some = (values: ArrayLike<Scalar>, test: (value: Scalar) => boolean) => (values as Scalar[]).some(test);
const numbers = (values: Operand["values"], isFloat32?: boolean): Operand => ({ values, hasNumbers: true, isFloat32 });
const truth = (test: Test): Operand => numbers((row) => (test(row) ? TRUE : FALSE));

/** Returns the test for the rows of one chunk, whose first element has the index `firstIndex`. */
export function bindCondition(
  { text, root }: Condition,
  fieldsNamed: (name: string) => ChunkField[],
  firstIndex: number,
): Test {
  const fail = ({ at }: Node, cause: string): never => {
    throw conditionError(text, at, cause);
  };

  function fieldOperand(node: Node, name: string): Operand {
    const fields = fieldsNamed(name);
    const dtypes = fields.flatMap(({ dtype }) => dtype ?? []);
    if (dtypes.some((dtype) => itemsPerValue(dtype) === 2)) fail(node, `${name} is complex, and cannot be compared`);
    return {
      values: (row) => valuesInRow(fields, row),
      hasText: dtypes.includes("string"),
      hasNumbers: dtypes.some((dtype) => dtype !== "string"),
      isFloat32: dtypes.includes("float32"),
    };
  }

  function call(node: Extract<Node, { kind: "call" }>): Operand {
    const { name, field, text: part = "" } = node;
    const fields = fieldsNamed(field);
    if (name === "has") return truth((row) => fields.some((each) => each.valuesAt(row)));
    if (name === "len") {
      const lengthOf = (each: ChunkField, row: number) =>
        (each.valuesAt(row)?.length ?? 0) / itemsPerValue(each.dtype ?? "bool");
      return numbers((row) => [fields.reduce((length, each) => length + lengthOf(each, row), 0)]);
    }
    const { values, hasText, hasNumbers, isFloat32 } = fieldOperand(node, field);
    if (name === "contains" ? hasNumbers : hasText) {
      fail(node, `${name}() does not apply to ${field}, which holds ${name === "contains" ? "numbers" : "strings"}`);
    }
    if (name === "contains") return truth((row) => some(values(row), (value) => (value as string).includes(part)));
    if (name === "isnan") return truth((row) => some(values(row), Number.isNaN));
    if (name === "sum") return numbers((row) => [sum(values(row))]);
    return numbers((row) => extremes(values(row)).slice(name === "min" ? 0 : 1, name === "min" ? 1 : 2), isFloat32);
  }

  function compare(node: Node, operator: Comparison, leftNode: Node, rightNode: Node): Test {
    const sides = [leftNode, rightNode];
    const operands = sides.map(operand);
    const [left, right] = operands.map(({ values, hasText }, side) => {
      const [own, other] = [sides[side], operands[1 - side]];
      if (hasText && other.hasNumbers) {
        const field = sides.find((each) => each.kind === "field")?.name ?? "one side";
        const cause = own.kind === "literal" ? `${field} holds numbers` : `${field} holds strings`;
        fail(node, `${cause}, and a number cannot be compared with a string`);
      }
      if (own.kind !== "literal" || !other.isFloat32) return values;
      const rounded = [Math.fround(Number(own.value))];
      return () => rounded;
    });
    const holds = COMPARE[operator];
    const test = operands[0].hasText
      ? (a: Scalar, b: Scalar) => holds(byCodePoint(a as string, b as string), 0)
      : holds;
    return (row) => {
      let a = left(row);
      let b = right(row);
      if (a.length > 1 && b.length > 1) {
        // Trying every pair would take quadratic time.
        if (operator === "==") return haveCommonValue(a, b);
        if (operator === "!=" && (some(a, Number.isNaN) || some(b, Number.isNaN))) return true;
        [a, b] = [extremes(a), extremes(b)];
      }
      for (let i = 0; i < a.length; i++) for (let j = 0; j < b.length; j++) if (test(a[i], b[j])) return true;
      return false;
    };
  }

  function operand(node: Node): Operand {
    if (node.kind === "literal") {
      const [values, hasText] = [[node.value], typeof node.value === "string"];
      return { values: () => values, hasText, hasNumbers: !hasText };
    }
    if (node.kind === "index") return numbers((row) => [firstIndex + row]);
    if (node.kind === "field") return fieldOperand(node, node.name);
    return node.kind === "call" ? call(node) : truth(test(node));
  }

  function test(node: Node): Test {
    if (node.kind === "not") {
      const inner = test(node.operand);
      return (row) => !inner(row);
    }
    if (node.kind === "binary") {
      const { operator } = node;
      if (operator !== "&&" && operator !== "||") return compare(node, operator, node.left, node.right);
      const [left, right] = [test(node.left), test(node.right)];
      return operator === "&&" ? (row) => left(row) && right(row) : (row) => left(row) || right(row);
    }
    const { values, hasText } = operand(node);
    if (hasText) fail(node, "a string is neither true nor false. Compare it, or use has()");
    return (row) => some(values(row), Boolean);
  }

  return test(root);
}

/** Returns the least and the greatest value, or nothing if there are none but NaN. */
function extremes(values: ArrayLike<Scalar>): Scalar[] {
  const isLess = (a: Scalar, b: Scalar) =>
    typeof a === "string" ? byCodePoint(a, b as string) < 0 : a < (b as number);
  let [min, max]: (Scalar | undefined)[] = [];
  for (const value of values as Scalar[]) {
    if (Number.isNaN(value)) continue;
    if (min === undefined || isLess(value, min)) min = value;
    if (max === undefined || isLess(max, value)) max = value;
  }
  return min === undefined ? [] : [min, max!];
}

function sum(values: ArrayLike<Scalar>): Scalar {
  let [integers, others] = [0n, 0];
  for (const value of values as (number | bigint)[]) {
    if (typeof value === "bigint") integers += value;
    else others += value;
  }
  return others === 0 ? integers : others + Number(integers);
}

function haveCommonValue(a: ArrayLike<Scalar>, b: ArrayLike<Scalar>): boolean {
  const keyOf = (value: Scalar) => (Number.isInteger(value) ? BigInt(value) : value);
  const keys = new Set(Array.from(a, keyOf));
  return some(b, (value) => !Number.isNaN(value) && keys.has(keyOf(value)));
}
