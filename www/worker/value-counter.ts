// Counts how often each string occurs, in bounded memory.

export interface ValueCount {
  value: string;
  /** The value occurs at least this many times. */
  count: number;
  /** It may have occurred up to this many more times, before it was last forgotten. */
  uncertainty: number;
}

/** Limits the number of distinct values that several counters hold in all. */
export class CounterGroup {
  readonly #counters: ValueCounter[] = [];
  readonly #capacity: number;
  #size = 0;

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  createCounter(): ValueCounter {
    const counter = new ValueCounter(() => this.#makeRoom());
    this.#counters.push(counter);
    return counter;
  }

  /** Only the largest counters forget values, so a field of a few labels stays exact beside a field of unique ids. */
  #makeRoom(): void {
    if (++this.#size <= this.#capacity) return;
    const largest = Math.max(...this.#counters.map((counter) => counter.size));
    for (const counter of this.#counters) if (counter.size > largest / 2) this.#size -= counter.forgetRarerHalf();
  }
}

/** Counts are exact until the group is full. After that, this is the Space-Saving algorithm with batched removal. */
export class ValueCounter {
  /** A value that is not held occurs at most this many times. While this is 0, every count is exact. */
  maxForgottenCount = 0;
  readonly #counts = new Map<string, ValueCount>();
  readonly #onNewValue: () => void;

  constructor(onNewValue: () => void) {
    this.#onNewValue = onNewValue;
  }

  get size(): number {
    return this.#counts.size;
  }

  add(value: string): void {
    const known = this.#counts.get(value);
    if (known) return void known.count++;
    this.#onNewValue();
    this.#counts.set(value, { value, count: 1, uncertainty: this.maxForgottenCount });
  }

  /** Returns the number of values that were forgotten. */
  forgetRarerHalf(): number {
    const { size } = this;
    const upperBounds = Float64Array.from(this.#counts.values(), ({ count, uncertainty }) => count + uncertainty);
    this.maxForgottenCount = upperBounds.sort()[(size - 1) >> 1];
    for (const { value, count, uncertainty } of this.#counts.values()) {
      if (count + uncertainty <= this.maxForgottenCount) this.#counts.delete(value);
    }
    return size - this.size;
  }

  mostCommon(limit: number): ValueCount[] {
    let top: ValueCount[] = [];
    for (const entry of this.#counts.values()) {
      if (top.length === limit && entry.count <= top[limit - 1].count) continue;
      top = [...top, entry].sort((a, b) => b.count - a.count).slice(0, limit);
    }
    return top;
  }
}
