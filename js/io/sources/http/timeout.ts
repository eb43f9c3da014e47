// Gives up on a server that sends nothing.

export const TIMEOUT_SECONDS = 60;
/** If the program was busy or suspended when the time ran out, bytes that arrived meanwhile get this long to be seen. */
const GRACE_MILLISECONDS = 100;

export class SilenceError extends Error {
  override readonly name = "TimeoutError";

  constructor() {
    super(`the server sent nothing for ${TIMEOUT_SECONDS} seconds`);
  }
}

/** Settles as `arrival` does. If that takes too long, it rejects with a `SilenceError` and calls `cancel`. */
export function withTimeout<T>(arrival: Promise<T>, cancel: () => void): Promise<T> {
  return new Promise((resolve, reject) => {
    function giveUp(): void {
      reject(new SilenceError());
      cancel();
    }
    let timer = setTimeout(() => (timer = setTimeout(giveUp, GRACE_MILLISECONDS)), TIMEOUT_SECONDS * 1000);
    void arrival.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** Whether an error of `networkError` was caused by the timeout. */
export function isTimeout({ cause }: Error): boolean {
  return (cause as Error | undefined)?.name === "TimeoutError";
}
