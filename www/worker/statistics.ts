// What the Statistics tab shows. Unlike `summary()`, it can be read while it fills, and keeps distributions.
import type { DType, Tensor, Value } from "tfdata-wasm";
import { type Content, contentOf } from "../values/content.js";
import { byLabel, pathLabel, tensorsOf, unwrap, visitFields } from "../values/fields.js";
import { type ValueType, clip, formatNumber, mergeTypes, typeOf } from "../values/format.js";
import { type Numbers, isInteger, numbersOf, stringsOf } from "../values/tensors.js";
import { type Bins, Histogram } from "./histogram.js";

/** Numbers that take no more values than this are listed, not binned. */
const FEW_NUMBERS = 12;
const KEPT_TEXTS = 2000;
const SHOWN_TEXTS = 6;
const MAX_FIELDS = 10_000;

export interface FieldStatistics {
  key: string;
  label: string;
  type: ValueType;
  dtype: DType | null;
  present: number;
  /** Of the values; for strings, of their lengths in bytes. */
  min: number | bigint | null;
  max: number | bigint | null;
  mean: number | null;
  nan: number;
  infinite: number;
  /** What strings hold, by how many. */
  contents: [string, number][];
  bins: Bins | null;
  commonest: [string, number][];
  /** `null` where there were too many to keep, and the counts in `commonest` are then lower bounds. */
  distinct: number | null;
}

export interface Statistics {
  count: number;
  fields: FieldStatistics[];
  /** Whether there were more fields than are kept. */
  partial: boolean;
}

const byCount = <T>(counts: Map<T, number>): [T, number][] => [...counts].sort((a, b) => b[1] - a[1]);
const increment = <T>(counts: Map<T, number>, key: T): unknown => counts.set(key, (counts.get(key) ?? 0) + 1);
const contentName = (content: Content): string => (content.kind === "picture" ? content.format : content.kind);

let doubles = new Float64Array(0);

/** Valid until the next call, and maybe longer than `numbers`. */
function asDoubles(numbers: Numbers): Float64Array {
  if (doubles.length < numbers.length) doubles = new Float64Array(2 * numbers.length);
  if (typeof numbers[0] === "number") doubles.set(numbers as ArrayLike<number>);
  else for (let at = 0; at < numbers.length; at++) doubles[at] = Number(numbers[at]);
  return doubles;
}

class FieldTally {
  type: ValueType = { name: "", shape: null };
  dtype: DType | null = null;
  present = 0;
  min: number | bigint = Infinity;
  max: number | bigint = -Infinity;
  sum = 0;
  finite = 0;
  nan = 0;
  infinite = 0;
  histogram: Histogram | undefined;
  numbers: Map<number | bigint, number> | null = new Map();
  texts = new Map<string, number>();
  textsDropped = false;
  contents = new Map<string, number>();

  constructor(readonly label: string) {}

  add(value: Value): void {
    if (unwrap(value) === null) return;
    this.present++;
    this.type = mergeTypes(this.type, typeOf(value));
    for (const tensor of tensorsOf(value)) this.#addTensor(tensor);
  }

  #addTensor(tensor: Tensor): void {
    // Lengths and values share no scale, so a field of both keeps to the sort that came first.
    const strings = stringsOf(tensor);
    this.dtype ??= tensor.dtype;
    if ((this.dtype === "string") !== (strings !== null)) return;
    if (this.dtype !== tensor.dtype && !isInteger(tensor)) this.dtype = tensor.dtype;
    const histogram = (this.histogram ??= new Histogram(strings !== null || isInteger(tensor)));
    for (const bytes of strings ?? []) this.#addString(bytes);
    const numbers = strings?.map((bytes) => bytes.length) ?? numbersOf(tensor);
    this.#addNumbers(numbers, histogram);
    for (let at = 0; this.numbers && at < numbers.length; at++) {
      if (!Number.isNaN(numbers[at])) increment(this.numbers, numbers[at]);
      if (this.numbers.size > FEW_NUMBERS) this.numbers = null;
    }
  }

  /** The hot loop, kept to one type of array. Only the extremes need the exact values. */
  #addNumbers(exact: Numbers, histogram: Histogram): void {
    const values = asDoubles(exact);
    let [low, high, sum, finite] = [Number(this.min), Number(this.max), 0, 0];
    for (let at = 0; at < exact.length; at++) {
      const value = values[at];
      if (value <= low && exact[at] < this.min) [low, this.min] = [value, exact[at]];
      if (value >= high && exact[at] > this.max) [high, this.max] = [value, exact[at]];
      if (Number.isFinite(value)) {
        sum += value;
        finite++;
        histogram.add(value);
      } else if (Number.isNaN(value)) this.nan++;
      else this.infinite++;
    }
    this.sum += sum;
    this.finite += finite;
  }

  #addString(bytes: Uint8Array): void {
    const content = contentOf(bytes);
    increment(this.contents, contentName(content));
    if (content.kind !== "text") return;
    // Clipping a long text would count it with others that start alike.
    if (content.text.length > 500) return void (this.textsDropped = true);
    increment(this.texts, content.text);
    if (this.texts.size <= 2 * KEPT_TEXTS) return;
    this.texts = new Map(byCount(this.texts).slice(0, KEPT_TEXTS));
    this.textsDropped = true;
  }

  report(key: string): FieldStatistics {
    const { label, type, dtype, present, nan, infinite } = this;
    const seen = this.finite + infinite > 0;
    const isText = dtype === "string";
    const commonest: [string, number][] = isText
      ? byCount(this.texts)
          .slice(0, SHOWN_TEXTS)
          .map(([text, count]) => [clip(text, 120) || '""', count])
      : byCount(this.numbers ?? new Map<number, number>()).map(([value, count]) => [formatNumber(value, dtype), count]);
    return {
      ...{ key, label, type, dtype, present, nan, infinite, commonest },
      min: seen ? this.min : null,
      max: seen ? this.max : null,
      mean: this.finite ? this.sum / this.finite : null,
      contents: byCount(this.contents),
      bins: this.histogram?.bins() ?? null,
      distinct: isText ? (this.textsDropped ? null : this.texts.size) : (this.numbers?.size ?? null),
    };
  }
}

export class Tally {
  readonly #fields = new Map<string, FieldTally>();
  #count = 0;
  #partial = false;

  constructor(readonly isRecord: boolean) {}

  add(element: Value): void {
    this.#count++;
    visitFields(element, this.isRecord, (path, value) => {
      const key = JSON.stringify(path);
      if (!this.#fields.has(key)) {
        if (this.#fields.size === MAX_FIELDS) return void (this.#partial = true);
        this.#fields.set(key, new FieldTally(pathLabel(path)));
      }
      this.#fields.get(key)?.add(value);
    });
  }

  report(): Statistics {
    const fields = Array.from(this.#fields, ([key, field]) => field.report(key));
    if (this.isRecord) fields.sort(byLabel);
    return { count: this.#count, fields, partial: this.#partial };
  }
}
