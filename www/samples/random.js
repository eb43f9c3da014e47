/**
 * The same numbers in every build.
 * @param {number} seed
 */
export function seeded(seed) {
  const uniform = (low = 0, high = 1) => low + ((high - low) * (seed = (seed * 48271) % 2147483647)) / 2147483647;
  return {
    uniform,
    normal: (mean = 0, spread = 1) =>
      mean + spread * Math.sqrt(-2 * Math.log(uniform())) * Math.cos(uniform(0, 2 * Math.PI)),
    /** @type {<T>(items: T[]) => T} */
    pick: (items) => items[Math.floor(uniform(0, items.length))],
  };
}
