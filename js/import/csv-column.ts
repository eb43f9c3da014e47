// Infers the kind of a CSV column from all its cells, and converts each cell to a value of that kind.
import { optionSetTo } from "../errors.js";
import type { TfDataError } from "../errors.js";
import type { FeatureDeclaration } from "../features/types.js";
import { fitsFloat32 } from "../values/float32.js";
import type { DType, Tensor } from "../values/types.js";
import type { FloatRule } from "../values/float-options.js";
import { JsonColumn, fieldError } from "./json-column.js";

/** A number with a leading zero or a plus sign may be a code or a telephone number, so it stays text. */
const INTEGER = /^-?(0|[1-9]\d*)$/;
const FLOAT = /^-?((0|[1-9]\d*)([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?$|^[-+]?(nan|inf|infinity)$/i;
/** With one separator it may be a fraction too. */
const GROUPED = /^-?[1-9]\d{0,2}([.,'\s])\d{3}(\1\d{3})*([.,]\d+)?$/;
/** R and Excel write these for a missing number. */
const MISSING = /^(NA|#N\/A)$/;

export interface CsvColumnInfo {
  name: string;
  dtype: DType;
  /** For a column that has both numbers and text, the first cell that is not a number. */
  firstText?: { line: number; cell: string };
  /** For an inferred float32 column, the first cell that it cannot keep. That needs `roundFloats`. */
  firstRounded?: { line: number; cell: string };
}

type Example = { line: number; cell: string };

export class CsvColumn {
  readonly name: string;
  readonly #declared: DType | undefined;
  readonly #values: JsonColumn;
  readonly #floatDType: DType;
  /** The first cell of each sort. A `point` or a `comma` is one that can only be a decimal mark. */
  readonly #first: Partial<
    Record<"integer" | "float" | "text" | "grouped" | "point" | "comma" | "anyPoint" | "anyComma" | "rounded", Example>
  > = {};

  constructor(name: string, declared: DType | FeatureDeclaration | undefined, floats: FloatRule) {
    this.name = name;
    this.#floatDType = floats === "keep" ? "float64" : "float32";
    this.#declared = typeof declared === "object" ? declared.dtype : declared;
    this.#values = new JsonColumn(name, declared, floats);
  }

  hasDecimalMark(mark: "point" | "comma"): boolean {
    return this.#dtype !== "string" && !!this.#first[mark];
  }

  get #dtype(): DType {
    const { text, float, grouped, integer } = this.#first;
    return this.#declared ?? (text ? "string" : (float ?? grouped) ? this.#floatDType : integer ? "int64" : "string");
  }

  get info(): CsvColumnInfo {
    const { text, integer, float, rounded } = this.#first;
    return {
      name: this.name,
      dtype: this.#dtype,
      ...(text && (integer ?? float) && !this.#declared && { firstText: text }),
      ...(rounded && this.#dtype === "float32" && !this.#declared && { firstRounded: rounded }),
    };
  }

  inspect(given: string, line: number): void {
    const [cell, first] = [given.trim(), this.#first];
    if (!cell) return;
    const isInteger = INTEGER.test(cell) && (cell.length < 19 || BigInt.asIntN(64, BigInt(cell)) === BigInt(cell));
    const isFloat = !INTEGER.test(cell) && FLOAT.test(cell);
    const isGrouped = !isInteger && GROUPED.test(cell);
    first[isInteger ? "integer" : isFloat ? "float" : isGrouped ? "grouped" : "text"] ??= { line, cell };
    if (isFloat && !first.rounded && !fitsFloat32(Number(cell.replace(",", ".")))) first.rounded = { line, cell };
    const mark = isFloat && /[.,]/.exec(cell)?.[0];
    if (mark) first[mark === "." ? "anyPoint" : "anyComma"] ??= { line, cell };
    if (mark && !isGrouped) first[mark === "." ? "point" : "comma"] ??= { line, cell };
  }

  /** Returns the first cell whose meaning is not certain, and the reason. `fileMark` is the file's, if known. */
  findAmbiguity(fileMark: "point" | "comma" | undefined): (Example & { error: TfDataError }) | undefined {
    const { grouped, point, comma, anyPoint, anyComma } = this.#first;
    if (this.#dtype === "string") return undefined;
    const unclear =
      grouped ??
      (anyPoint && anyComma) ??
      (comma || fileMark === "comma" ? undefined : anyComma) ??
      (point || fileMark === "point" ? undefined : anyPoint);
    if (!unclear || (this.#declared && !grouped && !(anyPoint && anyComma))) return undefined;
    const asText = optionSetTo("features", "string", this.name);
    const advice = `Save the numbers with a decimal point and no thousands separator, or keep them as text with ${asText.text}`;
    const cause = `${JSON.stringify(unclear.cell)} may have a thousands separator or a decimal mark`;
    return {
      ...unclear,
      error: fieldError(this.name, cause, { reason: "feature-kind-needed", advice, options: [asText] }),
    };
  }

  /** Returns `undefined` for an empty cell among numbers, which is a missing feature. */
  tensor(given: string, line: number): Tensor | undefined {
    const [dtype, cell] = [this.#dtype, given.trim()];
    if (dtype === "string") return this.#values.tensor(given, line, "int64");
    if (!cell || (this.#declared && MISSING.test(cell))) return undefined;
    // Leading zeros and a plus sign are allowed where a number was asked for.
    const digits = this.#declared ? cell.replace(/^\+?(-?)0*(?=\d)/, "$1") : cell;
    const isFraction = !INTEGER.test(digits) && FLOAT.test(digits) && dtype.includes("float");
    const truth = dtype === "bool" && /^(true|false)$/i.test(cell);
    if (!isFraction && !truth && !INTEGER.test(digits)) {
      const source = this.#declared ? "was declared" : "followed from the first rows of the stream";
      throw fieldError(this.name, `${JSON.stringify(cell.slice(0, 40))} is not of the dtype ${dtype}, which ${source}`);
    }
    const value = truth
      ? /^t/i.test(cell)
      : isFraction
        ? Number(digits.replace(",", ".").replace(/inf.*/i, "Infinity"))
        : BigInt(digits);
    if (isFraction && Math.abs(value as number) === Infinity && !/inf/i.test(cell))
      throw fieldError(this.name, `${cell} is too large for ${dtype}`);
    if (dtype === this.#floatDType) this.#values.inspect(0.5, this.#first.float?.line ?? line);
    return this.#values.tensor(value, line, "int64");
  }
}
