// Helpers for promises and abort signals.

export function ignore(): void {}

/** Settles as `work` does, or with the signal's reason as soon as it aborts. */
export function untilAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason as Error);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort, { once: true });
    void work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

/** Resolves after a delay. An abort rejects it at once and clears the timer, so that Node can exit. */
export function sleep(milliseconds: number, signal: AbortSignal): Promise<void> {
  let timer: ReturnType<typeof setTimeout>;
  const delay = new Promise<void>((resolve) => (timer = setTimeout(resolve, milliseconds)));
  return untilAborted(delay, signal).finally(() => clearTimeout(timer));
}

/** This many calls hide latency, and are few enough for a server or a low limit on open files. */
const CONCURRENCY = 8;

/**
 * Works like `Promise.all(items.map(convert))`, but runs only a few calls at a time. The signal that `convert` gets also
 * aborts when another call fails, so that no call goes on waiting for a server after the error.
 */
export async function mapConcurrently<T, R>(
  items: readonly T[],
  convert: (item: T, index: number, signal: AbortSignal) => R | Promise<R>,
  signal: AbortSignal | undefined,
): Promise<R[]> {
  const results = new Array<R>(items.length);
  const failure = new AbortController();
  const stop = signal ? AbortSignal.any([signal, failure.signal]) : failure.signal;
  let next = 0;
  const work = async () => {
    while (next < items.length) {
      stop.throwIfAborted();
      const index = next++;
      results[index] = await convert(items[index], index, stop);
    }
  };
  try {
    await untilAborted(Promise.all(Array.from({ length: CONCURRENCY }, work)), signal);
  } catch (thrown) {
    failure.abort();
    throw thrown;
  }
  return results;
}
