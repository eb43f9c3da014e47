// Lets timers and events run during long work. Bytes in memory never wait, so a page would freeze and no abort arrive.

const BUSY_MILLISECONDS = 30;
let busySince = Date.now();

export function shouldYield(): boolean {
  return Math.abs(Date.now() - busySince) > BUSY_MILLISECONDS;
}

/** Unlike a timer, a message is not slowed in a hidden tab. */
export async function yieldToEventLoop(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  await new Promise((resolve) => {
    port1.onmessage = resolve;
    port2.postMessage(null);
  });
  port1.close();
  busySince = Date.now();
}
