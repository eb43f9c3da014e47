// Eight bytes seen as each kind of number: a value goes in as one and comes out as another, with no arithmetic.

export const halves = new Int32Array(2);
export const floats = new Float32Array(halves.buffer);
export const doubles = new Float64Array(halves.buffer);
export const bigints = new BigInt64Array(halves.buffer);
export const unsignedBigints = new BigUint64Array(halves.buffer);
