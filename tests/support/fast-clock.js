// Lets a test pass through minutes of waiting for a server in a moment.
import { mock } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";

const STEP_MILLISECONDS = 50;

// One mock serves the whole test file. `fetch` keeps timers from one test to the next, and in Node 20, clearing a timer
// of an earlier mock removes another timer from the present one.
mock.timers.enable({ apis: ["setTimeout"] });

/**
 * Runs the clock of `setTimeout` until the test `t` ends. Gives `{ options, sent, waits, advance }`.
 *
 * - `options` are for `open()`. The clock runs by itself, except while a request that was sent with them has no answer.
 * - `sent` has the second at which each request was sent, and `waits` has what `onWait` was told.
 * - `advance(seconds)` moves the clock in any case.
 */
export function fastClock(t) {
  const [sent, waits] = [[], []];
  let [now, unanswered, isRunning] = [0, 0, true];
  t.after(() => (isRunning = false));

  function step() {
    now += STEP_MILLISECONDS;
    mock.timers.tick(STEP_MILLISECONDS);
  }
  function timedFetch(url, init) {
    sent.push(now / 1000);
    unanswered++;
    return fetch(url, init).finally(() => unanswered--);
  }
  function advance(seconds) {
    for (const end = now + seconds * 1000; now < end;) step();
  }
  void (async () => {
    for (; isRunning; await nextTurn()) if (unanswered === 0) step();
  })();
  return { options: { fetch: timedFetch, onWait: (wait) => waits.push(wait) }, sent, waits, advance };
}

export async function until(isDone) {
  while (!isDone()) await nextTurn();
}
