// Tells a browser from other runtimes, because `fetch` and `Blob` behave differently there.

/** True in a page and in a web worker. */
export const IN_BROWSER = "origin" in globalThis;
