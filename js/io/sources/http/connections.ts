// Limits the ranges that all the datasets of a program download at once from one origin.
import { sleep } from "../../../promises.js";

/** Small servers drop connections beyond the six that a browser opens. */
const MAX_CONNECTIONS = 6;

/** What the requests for one piece of work share. */
export interface Transfer {
  signal: AbortSignal;
  /** Waits before a retry. If the work has a connection, other work may use it meanwhile. */
  pause(milliseconds: number): Promise<void>;
}

/** An origin is listed only while it has a connection. */
const origins = new Map<string, { active: number; queue: (() => void)[] }>();

async function acquire(origin: string): Promise<void> {
  const connections = origins.get(origin) ?? { active: 0, queue: [] };
  origins.set(origin, connections);
  if (connections.active < MAX_CONNECTIONS) connections.active++;
  else await new Promise<void>((resolve) => connections.queue.push(resolve));
}

function release(origin: string): void {
  const connections = origins.get(origin)!;
  const next = connections.queue.shift();
  if (next) next();
  else if (--connections.active === 0) origins.delete(origin);
}

/** Runs `use` once the origin has a free connection. It must read or discard every response before it ends. */
export async function withConnection<Result>(
  origin: string,
  signal: AbortSignal,
  use: (transfer: Transfer) => Promise<Result>,
): Promise<Result> {
  await acquire(origin);
  let isHeld = true;
  async function pause(milliseconds: number): Promise<void> {
    release(origin);
    isHeld = false;
    await sleep(milliseconds, signal);
    await acquire(origin);
    isHeld = true;
  }
  try {
    return await use({ signal, pause });
  } finally {
    if (isHeld) release(origin);
  }
}

/** A transfer outside the limit. A response that is read at the consumer's pace would hold a connection for ever. */
export function unlimitedTransfer(signal = new AbortController().signal): Transfer {
  return { signal, pause: (milliseconds) => sleep(milliseconds, signal) };
}
