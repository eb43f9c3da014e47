// Finds the elements that match a filter. The table shows those found so far while the search goes on.
import type { Dataset, Progress } from "tfdata-wasm";

export class Matches {
  readonly where: string;
  readonly indexes: number[] = [];
  /** Resolves when the search has ended, and rejects if it fails or is stopped. */
  readonly finished: Promise<void>;
  isComplete = false;
  onProgress: ((progress: Progress) => void) | undefined;
  readonly #controller = new AbortController();
  #waiting: (() => void)[] = [];

  constructor(dataset: Dataset, where: string) {
    this.where = where;
    this.finished = this.#search(dataset);
    this.finished.catch(() => {});
  }

  /** Returns the index of a match in the whole dataset, or `undefined` if there are fewer matches. */
  async indexAt(position: number): Promise<number | undefined> {
    while (position >= this.indexes.length && !this.isComplete) {
      await Promise.race([this.finished, new Promise<void>((resolve) => this.#waiting.push(resolve))]);
    }
    return this.indexes[position];
  }

  get isStopped(): boolean {
    return this.#controller.signal.aborted;
  }

  stop(): void {
    if (!this.isComplete) this.#controller.abort({ code: "io", message: "The search was stopped." });
  }

  async #search(dataset: Dataset): Promise<void> {
    const options = {
      signal: this.#controller.signal,
      onProgress: (progress: Progress) => this.onProgress?.(progress),
    };
    for await (const { index } of dataset.filter(this.where).storedElements(options)) {
      this.indexes.push(index);
      for (const wake of this.#waiting.splice(0)) wake();
    }
    this.isComplete = true;
  }
}
