// Random numbers that depend only on a seed and a position, and so not on the machine or on how the input is chunked.
// Changing them would change every shuffle and split that a user has recorded by its seed.
import { invalidArgument } from "../errors.js";

export type Seed = number | bigint;

const ROUNDS = 6;

/** A bijection of 32-bit integers in which every input bit affects every output bit. */
function mix(word: number): number {
  word = Math.imul(word ^ (word >>> 16), 0x7feb352d);
  word = Math.imul(word ^ (word >>> 15), 0x846ca68b);
  return word ^ (word >>> 16);
}

/**
 * Returns a function from positions to numbers from 0 up to 1, with 53 random bits. It encrypts the position with a
 * Feistel network whose keys come from the seed. Each `purpose` has its own sequence for the same seed.
 */
export function randomSequence(seed: Seed, purpose: "shuffle" | "split"): (position: number) => number {
  if (typeof seed !== "bigint" && !Number.isSafeInteger(seed)) throw invalidArgument("must be a whole number", "seed");
  const [seedLow, seedHigh] = new Int32Array(BigInt64Array.of(BigInt(seed)).buffer);
  const firstRound = purpose === "shuffle" ? 1 : 1 + ROUNDS;
  const keys = Int32Array.from({ length: ROUNDS }, (_, round) =>
    mix(seedLow ^ mix(seedHigh ^ mix(firstRound + round))),
  );
  return (position) => {
    let low = position | 0;
    let high = (position / 2 ** 32) | 0;
    for (let round = 0; round < ROUNDS; round += 2) {
      high ^= mix(low ^ keys[round]);
      low ^= mix(high ^ keys[round + 1]);
    }
    return ((high >>> 0) + (low >>> 11) / 2 ** 21) / 2 ** 32;
  };
}
