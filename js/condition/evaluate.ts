// Evaluates a condition on the columns of a chunk.
import type { ChunkField } from "../chunk/fields.js";
import { byCodePoint } from "../objects.js";
import { itemsPerValue } from "../values/dtypes.js";
import { type Comparison, type Condition, type Node, type Scalar, conditionError } from "./parse.js";
import { valuesInRow } from "./values.js";

/** Finds the fields of one chunk by the names in a condition. */
export interface ConditionFields {
  /** The fields with this name. An unset field of a message has the default that its type declares. */
  fieldsWithDefaults(this: void, name: string): ChunkField[];
  /** The stored fields with this name, or else the fields of the group with this name. */
  fieldsWithin(this: void, name: string): ChunkField[];
}

type Test = (row: number) => boolean;

/**
 * The values of one type that a part of a condition has in each row. A truth value is 0 or 1. A feature can have
 * several types in one chunk, or none, and so is a list of these.
 */
interface Operand {
  values: (row: number) => ArrayLike<Scalar>;
  isText?: boolean;
  isFloat32?: boolean;
  isLiteral?: boolean;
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
const truth = (test: Test): Operand => ({ values: (row) => (test(row) ? TRUE : FALSE) });
const anyOf = (tests: Test[]): Test => (tests.length === 1 ? tests[0] : (row) => tests.some((test) => test(row)));
const anyValue = (operands: Operand[], test: (value: Scalar) => boolean): Test =>
  anyOf(operands.map((operand) => (row) => some(operand.values(row), test)));

/** Returns the test for the rows of one chunk, whose first element has the index `firstIndex`. */
export function bindCondition({ text, root }: Condition, named: ConditionFields, firstIndex: number): Test {
  const fail = ({ at }: Node, cause: string): never => {
    throw conditionError(text, at, cause);
  };

  function fieldOperands(node: Node, name: string): Operand[] {
    const fields = named.fieldsWithDefaults(name).filter(({ dtype }) => dtype);
    if (fields.some(({ dtype }) => itemsPerValue(dtype!) === 2))
      fail(node, `${name} is complex, and cannot be compared`);
    return fields.map((field) => ({
      values: (row) => valuesInRow([field], row),
      isText: field.dtype === "string",
      isFloat32: field.dtype === "float32",
    }));
  }

  /** The fields of a group, such as an episode's steps, have a length only if they agree on it. */
  function lengthOf(node: Node, name: string, fields: ChunkField[], row: number): number {
    const present = fields.filter((field) => field.lengthAt(row) !== undefined);
    const length = present[0]?.lengthAt(row) ?? 0;
    const other = present.find((field) => field.lengthAt(row) !== length);
    if (!other) return length;
    const lengths = `${present[0].path} has the length ${length}, and ${other.path} has ${other.lengthAt(row)}`;
    return fail(node, `${name} has no single length in element ${firstIndex + row}: ${lengths}. Name one of them`);
  }

  function call(node: Extract<Node, { kind: "call" }>): Operand[] {
    const { name, field, text: part = "" } = node;
    const fields = named.fieldsWithin(field);
    if (name === "has") return [truth((row) => fields.some((each) => each.valuesAt(row)))];
    if (name === "len") return [{ values: (row) => [lengthOf(node, field, fields, row)] }];
    if (name === "size") {
      const sizeOf = (each: ChunkField, row: number) =>
        (each.valuesAt(row)?.length ?? 0) / itemsPerValue(each.dtype ?? "bool");
      return [{ values: (row) => [fields.reduce((size, each) => size + sizeOf(each, row), 0)] }];
    }
    const operands = fieldOperands(node, field);
    const [texts, numbers] = [operands.filter(({ isText }) => isText), operands.filter(({ isText }) => !isText)];
    if (name === "contains") return [truth(anyValue(texts, (value) => (value as string).includes(part)))];
    if (name === "isnan") return [truth(anyValue(numbers, Number.isNaN))];
    const numbersAt = (row: number) =>
      numbers.length === 1 ? numbers[0].values(row) : numbers.flatMap(({ values }) => Array.from(values(row)));
    if (name === "sum") {
      const hasText = anyValue(texts, () => true);
      return [{ values: (row) => (hasText(row) && numbersAt(row).length === 0 ? [] : [sum(numbersAt(row))]) }];
    }
    // The extreme keeps the type of the values that it is among.
    const end = name === "min" ? 0 : 1;
    const extremeAt = (row: number) => extremes(numbersAt(row)).slice(end, end + 1);
    if (numbers.length === 1) return [{ ...numbers[0], values: extremeAt }];
    return numbers.map(({ values, isFloat32 }) => ({
      values: (row) => extremeAt(row).filter((extreme) => some(values(row), (value) => value === extreme)),
      isFloat32,
    }));
  }

  function operandsOf(node: Node): Operand[] {
    if (node.kind === "literal") {
      const values = [node.value];
      return [{ values: () => values, isText: typeof node.value === "string", isLiteral: true }];
    }
    if (node.kind === "index") return [{ values: (row) => [firstIndex + row] }];
    if (node.kind === "field") return fieldOperands(node, node.name);
    return node.kind === "call" ? call(node) : [truth(test(node))];
  }

  function test(node: Node): Test {
    if (node.kind === "not") {
      const inner = test(node.operand);
      return (row) => !inner(row);
    }
    if (node.kind !== "binary")
      return anyValue(
        operandsOf(node).filter(({ isText }) => !isText),
        Boolean,
      );
    const { operator } = node;
    if (operator === "&&" || operator === "||") {
      const [left, right] = [test(node.left), test(node.right)];
      return operator === "&&" ? (row) => left(row) && right(row) : (row) => left(row) || right(row);
    }
    const [lefts, rights] = [operandsOf(node.left), operandsOf(node.right)];
    const ofSameKind = (left: Operand) => rights.filter(({ isText }) => !isText === !left.isText);
    return anyOf(lefts.flatMap((left) => ofSameKind(left).map((right) => compare(operator, left, right))));
  }

  return test(root);
}

function compare(operator: Comparison, ...operands: [Operand, Operand]): Test {
  const [left, right] = operands.map(({ values, isLiteral }, side) => {
    if (!isLiteral || !operands[1 - side].isFloat32) return values;
    const rounded = [Math.fround(Number(values(0)[0]))];
    return () => rounded;
  });
  const holds = COMPARE[operator];
  const test = operands[0].isText ? (a: Scalar, b: Scalar) => holds(byCodePoint(a as string, b as string), 0) : holds;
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
