// Decodes a module that the build has inlined as base64 of LZMA, in the format of a `.lzma` file.
//
// `DecompressionStream` cannot be used, because the first call must be synchronous. LZMA is 20 kB smaller here than
// Zstandard, and the decoders on npm would take 14 kB of that and take over twice as long as this one. It trusts its
// input, which is only ever the build's own.

const HEADER_BYTES = 13;
/** A probability is a fraction of this. */
const ONE = 2048;

export function decompressModule(base64: string): Uint8Array<ArrayBuffer> {
  const input = atob(base64);
  const byteAt = (index: number): number => input.charCodeAt(index);
  const [contextBits, positionMask] = [byteAt(0) % 9, (1 << Math.floor(byteAt(0) / 45)) - 1];
  const output = new Uint8Array(byteAt(5) | (byteAt(6) << 8) | (byteAt(7) << 16) | (byteAt(8) << 24));

  // The range decoder's two numbers are unsigned 32-bit integers.
  const coder = Uint32Array.of(0xffffffff, 0);
  let next = HEADER_BYTES + 1;
  for (; next < HEADER_BYTES + 5; next++) coder[1] = (coder[1] << 8) | byteAt(next);

  /** Splits the range at `bound`, and returns the side that the code is on. */
  function decide(bound: number, upperRange: number): number {
    const side = coder[1] >= bound ? 1 : 0;
    coder[0] = side ? upperRange : bound;
    coder[1] -= side * bound;
    if (coder[0] < 1 << 24) {
      coder[0] <<= 8;
      coder[1] = (coder[1] << 8) | byteAt(next++);
    }
    return side;
  }

  function bit(model: Uint16Array, index: number): number {
    const bound = (coder[0] >>> 11) * model[index];
    const value = decide(bound, coder[0] - bound);
    model[index] += value ? -(model[index] >> 5) : (ONE - model[index]) >> 5;
    return value;
  }

  /** Reads a number whose bits each have a probability that depends on the bits before. */
  function tree(model: Uint16Array, base: number, bits: number, isReversed = false): number {
    let [node, reversed] = [1, 0];
    for (let count = 0; count < bits; count++) {
      node = (node << 1) | bit(model, base + node);
      reversed |= (node & 1) << count;
    }
    return isReversed ? reversed : node - (1 << bits);
  }

  const models = Array.from({ length: 8 }, (_, index) =>
    new Uint16Array(index ? 1024 : 0x300 << contextBits).fill(ONE / 2),
  );
  const [literals, isMatch, repeats, isLongRepeat, slots, lowBits, matchLengths, repeatLengths] = models;

  function readLength(model: Uint16Array, position: number): number {
    if (!bit(model, 0)) return tree(model, 256 + 8 * position, 3);
    return bit(model, 1) ? 16 + tree(model, 512, 8) : 8 + tree(model, 128 + 8 * position, 3);
  }

  function readDistance(length: number): number {
    const slot = tree(slots, 64 * Math.min(length, 3), 6);
    if (slot < 4) return slot;
    const bits = (slot >> 1) - 1;
    let distance = (2 | (slot & 1)) << bits;
    if (slot < 14) return distance + tree(lowBits, distance - slot, bits, true);
    for (let place = bits - 1; place >= 4; place--) distance += decide(coder[0] >>> 1, coder[0] >>> 1) << place;
    return distance + tree(lowBits, 512, 4, true);
  }

  /** After a match, the byte that would have continued it predicts the literal until their bits differ. */
  function readLiteral(previous: number, predicted: number): number {
    const base = 0x300 * (previous >> (8 - contextBits));
    let node = 1;
    for (let place = 7; place >= 0; place--) {
      const expected = (predicted >> place) & 1;
      node = (node << 1) | bit(literals, base + node + (predicted < 0 ? 0 : (1 + expected) << 8));
      if ((node & 1) !== expected) predicted = -1;
    }
    return node;
  }

  // The state records the kinds of the last few items. It is below 7 after a literal.
  const distances = [0, 0, 0, 0];
  for (let filled = 0, state = 0; filled < output.length;) {
    const position = filled & positionMask;
    if (!bit(isMatch, 16 * state + position)) {
      output[filled] = readLiteral(filled && output[filled - 1], state < 7 ? -1 : output[filled - distances[0] - 1]);
      filled++;
      state = state < 4 ? 0 : state - (state < 10 ? 3 : 6);
      continue;
    }
    let length;
    if (!bit(repeats, state)) {
      length = readLength(matchLengths, position);
      distances.pop();
      distances.unshift(readDistance(length));
      state = state < 7 ? 7 : 10;
    } else {
      let which = 0;
      while (which < 3 && bit(repeats, 16 * (which + 1) + state)) which++;
      distances.unshift(...distances.splice(which, 1));
      const isOneByte = which === 0 && !bit(isLongRepeat, 16 * state + position);
      length = isOneByte ? -1 : readLength(repeatLengths, position);
      state = state >= 7 ? 11 : isOneByte ? 9 : 8;
    }
    for (const end = filled + length + 2; filled < end; filled++) output[filled] = output[filled - distances[0] - 1];
  }
  return output;
}
