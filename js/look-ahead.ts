// Lets a consumer inspect items before it processes the first one. CSV needs its columns, and JSON lines their dtypes.

export type AnyIterable<T> = Iterable<T> | AsyncIterable<T>;

/** The approximate size of the items that may be kept in memory. */
const MAX_BUFFERED_BYTES = 16 << 20;

/**
 * Passes items to `inspect`, and then yields all the items. If they do not fit the buffer, they are read a second time
 * with `readAgain`. Without `readAgain`, only the items that fit are inspected.
 *
 * `inspect` returns an item's approximate size in bytes, or `Infinity` if it needs to see no more items.
 */
export async function* withLookAhead<T>(
  items: AnyIterable<T>,
  readAgain: (() => AnyIterable<T>) | undefined,
  inspect: (item: T) => number,
): AsyncGenerator<T> {
  /** It is `undefined` once the items have to be read again. */
  let buffered: T[] | undefined = [];
  let bytes = 0;
  let isInspecting = true;
  let failure: { thrown: unknown } | undefined;
  try {
    for await (const item of items) {
      if (!isInspecting) {
        yield item;
        continue;
      }
      const size = inspect(item);
      buffered?.push(item);
      if ((bytes += size) <= MAX_BUFFERED_BYTES) continue;
      if (readAgain && size !== Infinity) buffered = undefined;
      else if (!buffered) break;
      else {
        isInspecting = false;
        yield* buffered.splice(0);
      }
    }
  } catch (thrown) {
    // The items that came before the error are yielded first.
    failure = { thrown };
  }
  yield* buffered ?? readAgain?.() ?? [];
  if (failure) throw failure.thrown;
}
