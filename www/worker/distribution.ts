// Collects what the Statistics tab shows in addition to the library's summary: histograms and common values.
import {
  type ClassNames,
  type DType,
  type FieldCollector,
  type Tensor,
  detectContent,
  formatFieldPath,
} from "tfdata-wasm";
import { hex } from "../values/content.js";
import { formatClass, formatScalar, numberLiteral } from "../values/format.js";
import { isInteger, numbersOf } from "../values/tensors.js";
import { type Bins, Histogram } from "./histogram.js";
import { CounterGroup, type ValueCount, type ValueCounter } from "./value-counter.js";

/** A field with no more distinct numbers than this gets a list of them in place of a histogram. */
const MAX_LISTED_NUMBERS = 12;
const MAX_LISTED_STRINGS = 6;
const MAX_COUNTED_STRINGS = 500_000;
/** Longer text is counted by its start and a hash. Longer binary values, such as pictures, are not counted. */
const MAX_KEY_BYTES = 120;

export interface Distribution {
  /** The histogram of the finite values, or of the lengths of strings. */
  bins: Bins | null;
  infinite: number;
  /** The lengths of the shortest and the longest string, in bytes. */
  lengths?: [min: number, max: number];
  /** `literal` is the value as a condition spells it, where it can. */
  mostCommon: (ValueCount & { literal?: string })[];
  /** The number of distinct values, or `null` if it is not known. */
  distinct: number | null;
  /** A value that occurs no more often than this may be missing from `mostCommon`. */
  maxForgottenCount?: number;
}

/** Returns the function that creates each field's collector during one pass. */
export function distributionCollectors(
  classNames: readonly ClassNames[],
): (dtype: DType, path: string) => FieldCollector<Distribution> {
  const group = new CounterGroup(MAX_COUNTED_STRINGS);
  const names = new Map(classNames.map(({ path, names }) => [formatFieldPath(path), names]));
  return (dtype, path) =>
    dtype === "string" ? stringCollector(group.createCounter()) : numberCollector(dtype, names.get(path));
}

function numberCollector(dtype: DType, classNames?: string[]): FieldCollector<Distribution> {
  const histogram = new Histogram(isInteger({ dtype }));
  let counts: Map<number | bigint, number> | null = new Map();
  let infinite = 0;
  return {
    add(data) {
      const numbers = numbersOf({ dtype, data });
      for (let index = 0; index < numbers.length; index++) {
        const value = Number(numbers[index]);
        if (Number.isNaN(value)) continue;
        if (Number.isFinite(value)) histogram.add(value);
        else infinite++;
        counts?.set(numbers[index], (counts.get(numbers[index]) ?? 0) + 1);
        if (counts && counts.size > MAX_LISTED_NUMBERS + (classNames?.length ?? 0)) counts = null;
      }
    },
    result: () => ({
      bins: histogram.bins(),
      infinite,
      mostCommon: [...(counts ?? [])]
        .sort((a, b) => b[1] - a[1])
        .slice(0, MAX_LISTED_NUMBERS)
        .map(([value, count]) => ({
          value: classNames ? formatClass(value, classNames) : formatScalar(value, dtype),
          literal: numberLiteral(value, dtype),
          count,
          uncertainty: 0,
        })),
      distinct: counts?.size ?? null,
    }),
  };
}

function stringCollector(counter: ValueCounter): FieldCollector<Distribution> {
  const histogram = new Histogram(true);
  let [minLength, maxLength] = [Infinity, 0];
  let countedAll = true;
  return {
    add(data: Tensor["data"]) {
      for (const bytes of data as Uint8Array[]) {
        histogram.add(bytes.length);
        minLength = Math.min(minLength, bytes.length);
        maxLength = Math.max(maxLength, bytes.length);
        const key = keyOf(bytes);
        if (key === undefined) countedAll = false;
        else counter.add(key);
      }
    },
    result: () => ({
      bins: histogram.bins(),
      infinite: 0,
      lengths: minLength <= maxLength ? [minLength, maxLength] : undefined,
      mostCommon: counter.mostCommon(MAX_LISTED_STRINGS).map((entry) => ({
        ...entry,
        value: entry.value.split("\0")[0] || '""',
        literal: entry.value.includes("\0") ? undefined : JSON.stringify(entry.value),
      })),
      distinct: countedAll && counter.maxForgottenCount === 0 ? counter.size : null,
      maxForgottenCount: counter.maxForgottenCount,
    }),
  };
}

const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

/** Returns the text to show. A NUL, which text never contains, may follow with more that tells values apart. */
function keyOf(bytes: Uint8Array): string | undefined {
  const isShort = bytes.length <= MAX_KEY_BYTES;
  if (detectContent(bytes) !== "text") return isShort ? `0x${hex(bytes)}\0` : undefined;
  if (isShort) return utf8.decode(bytes);
  const start = utf8.decode(bytes.subarray(0, MAX_KEY_BYTES)).replace(/\ufffd$/, "");
  return `${start}…\0${bytes.length} ${hash64(bytes)}`;
}

/** Combines two 32-bit multiplicative hashes, so that a collision among the counted strings is very unlikely. */
function hash64(bytes: Uint8Array): string {
  let [first, second] = [0x811c9dc5, 0];
  for (let index = 0; index < bytes.length; index++) {
    first = Math.imul(first ^ bytes[index], 0x01000193);
    second = Math.imul(second ^ (second >>> 15) ^ bytes[index], 0x5bd1e995);
  }
  return `${first} ${second}`;
}
