export type Predicate<Element> = (element: Element, index: number) => unknown;

/**
 * Calls a filter's function once for each element, in order, and keeps each answer as one bit. So every pass has the
 * same elements, even if the function remembers what it has seen or draws random numbers.
 */
export class Answers {
  readonly #predicate: Predicate<never>;
  #bits = new Uint8Array(0);
  #count = 0;
  /** Passes that run at the same time take turns. */
  #turn: Promise<unknown> = Promise.resolve();

  constructor(predicate: Predicate<never>) {
    this.#predicate = predicate;
  }

  at(position: number): boolean {
    return (this.#bits[Math.floor(position / 8)] & (1 << (position % 8))) !== 0;
  }

  /** `elements` gives those from `start` up to `end`. Every element before `start` must have its answer. */
  async extendTo(start: number, end: number, elements: () => unknown[]): Promise<void> {
    if (this.#count >= end) return;
    const turn = this.#turn.then(async () => {
      const predicate = this.#predicate;
      for (const element of this.#count < end ? elements().slice(this.#count - start) : []) {
        const answer = predicate(element as never, this.#count);
        this.#append(answer instanceof Promise ? await answer : answer);
      }
    });
    this.#turn = turn.catch(() => {});
    await turn;
  }

  #append(answer: unknown): void {
    const byte = Math.floor(this.#count / 8);
    if (byte === this.#bits.length) {
      const larger = new Uint8Array(2 * byte + 1);
      larger.set(this.#bits);
      this.#bits = larger;
    }
    if (answer) this.#bits[byte] |= 1 << (this.#count % 8);
    this.#count++;
  }
}
