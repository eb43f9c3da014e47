// Reads from a response's headers how long the server wants a client to wait.

export interface AskedWait {
  seconds: number;
  /** If the server asks for more, the request fails at once, because an earlier retry would be refused. */
  maxSeconds: number;
}

const MAX_RETRY_AFTER_SECONDS = 60;
/** Hugging Face counts requests in windows of five minutes. */
const MAX_RATE_LIMIT_SECONDS = 300;

export function askedWait(headers: Headers): AskedWait | undefined {
  const [reset, retryAfter] = [secondsUntilReset(headers), retryAfterSeconds(headers)];
  if (reset !== undefined) return { seconds: Math.max(reset, retryAfter ?? 0), maxSeconds: MAX_RATE_LIMIT_SECONDS };
  return retryAfter === undefined ? undefined : { seconds: retryAfter, maxSeconds: MAX_RETRY_AFTER_SECONDS };
}

/** `RateLimit` lists quotas such as `"resolvers";r=0;t=55`: no request remains for the next 55 seconds. */
function secondsUntilReset(headers: Headers): number | undefined {
  const resets = (headers.get("ratelimit") ?? "").split(",").flatMap((quota) => {
    const parameter = (name: string) => Number(new RegExp(`(?:^|;)\\s*${name}\\s*=\\s*(\\d+)`).exec(quota)?.[1]);
    return parameter("r") === 0 && parameter("t") >= 0 ? [parameter("t")] : [];
  });
  // The server rounds the time, so 0 can mean most of a second.
  return resets.length > 0 ? Math.max(1, ...resets) : undefined;
}

/** `Retry-After` is a number of seconds or a date. */
function retryAfterSeconds(headers: Headers): number | undefined {
  const value = headers.get("retry-after") ?? "";
  if (/^\d+(\.\d+)?$/.test(value)) return Number(value);
  // The date is compared with the server's clock, since ours may differ. One of HTTP's date formats omits "GMT".
  const now = Date.parse(headers.get("date") ?? "") || Date.now();
  const seconds = (Date.parse(value.replace(/(?<=:\d\d \d{4})$/, " GMT")) - now) / 1000;
  return seconds > 0 ? seconds : undefined;
}
