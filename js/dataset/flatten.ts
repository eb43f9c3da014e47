/** Yields the items of each array in turn. An async generator would cost several promises for each. */
export function flatten<T>(arrays: AsyncGenerator<T[], unknown>, signal?: AbortSignal): AsyncIterableIterator<T> {
  let items: T[] = [];
  let at = 0;
  let refilling: Promise<boolean> | undefined;

  async function refill(): Promise<boolean> {
    try {
      const { done, value } = await arrays.next();
      [items, at] = [done ? [] : value, 0];
      return !done;
    } finally {
      refilling = undefined;
    }
  }

  const iterator: AsyncIterableIterator<T> = {
    next() {
      // After an abort the rest is dropped, and `arrays` throws the reason.
      if (at < items.length && !refilling && !signal?.aborted)
        return Promise.resolve({ done: false, value: items[at++] });
      return (refilling ??= refill()).then((more) => (more ? iterator.next() : { done: true, value: undefined }));
    },
    async return() {
      await arrays.return(undefined);
      items = [];
      return { done: true, value: undefined };
    },
    [Symbol.asyncIterator]: () => iterator,
  };
  return iterator;
}
