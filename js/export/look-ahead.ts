// A format with columns must know them before its first row, though a stream can be read only once.

export type AnyIterable<T> = Iterable<T> | AsyncIterable<T>;

/** How much may be held back, in bytes, roughly. */
const BUDGET = 16 << 20;

/**
 * Shows items to `survey` before it yields the first: all of them where they fit the budget or can be read again, and
 * otherwise as many as fit. `survey` returns an item's size, or `Infinity` once it has seen enough.
 */
export async function* surveyed<T>(
  items: AnyIterable<T>,
  again: (() => AnyIterable<T>) | undefined,
  survey: (item: T) => number,
): AsyncGenerator<T> {
  let held: T[] | undefined = [];
  let spent = 0;
  let yielding = false;
  let failure: { thrown: unknown } | undefined;
  try {
    for await (const item of items) {
      if (yielding) {
        yield item;
        continue;
      }
      const size = survey(item);
      held?.push(item);
      if ((spent += size) <= BUDGET) continue;
      if (again && size !== Infinity) held = undefined;
      else if (!held) break;
      else {
        yielding = true;
        yield* held.splice(0);
      }
    }
  } catch (thrown) {
    // What came before the damage still goes out.
    failure = { thrown };
  }
  yield* held ?? again?.() ?? [];
  if (failure) throw failure.thrown;
}
