const BINS = 64;

export interface Bins {
  start: number;
  width: number;
  counts: number[];
}

/** A tiny negative quotient rounds to zero, but belongs below it. */
const binOf = (value: number, width: number): number => Math.floor(value / width) || (value < 0 ? -1 : 0);

/** Exact counts in one pass and fixed memory: the width of a bin is a power of two, and doubles as the range grows. */
export class Histogram {
  #counts = new Float64Array(BINS);
  /** The first bin's lower edge, in widths. */
  #origin = NaN;
  #width: number;
  #min = Infinity;
  #max = -Infinity;

  constructor(wholeNumbers: boolean) {
    this.#width = wholeNumbers ? 1 : Number.MIN_VALUE;
  }

  /** Takes a finite number. */
  add(value: number): void {
    if (value < this.#min || value > this.#max) this.#cover(value);
    this.#counts[binOf(value, this.#width) - this.#origin]++;
  }

  bins(): Bins | null {
    if (this.#min > this.#max) return null;
    const used = binOf(this.#max, this.#width) - this.#origin + 1;
    return { start: this.#origin * this.#width, width: this.#width, counts: [...this.#counts.subarray(0, used)] };
  }

  #cover(value: number): void {
    this.#min = Math.min(this.#min, value);
    this.#max = Math.max(this.#max, value);
    // No narrower than the numbers' own precision, so that a bin's position is a safe integer.
    const magnitude = Math.max(-this.#min, this.#max);
    let width = Math.max(this.#width, 2 ** (Math.floor(Math.log2(magnitude)) - 50));
    while (binOf(this.#max, width) - binOf(this.#min, width) >= BINS) width *= 2;
    const origin = binOf(this.#min, width);
    if (width === this.#width && origin === this.#origin) return;

    const counts = new Float64Array(BINS);
    this.#counts.forEach((count, bin) => {
      if (count) counts[binOf((this.#origin + bin) * this.#width, width) - origin] += count;
    });
    [this.#counts, this.#origin, this.#width] = [counts, origin, width];
  }
}
