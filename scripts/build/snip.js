// Makes a module smaller by replacing some functions of Rust's standard library with a trap, as wasm-snip does.
//
// Each is reached only on the way to a panic, which ends in a trap too. So every check stays, and only the text and the
// place of some panics are lost. A quick build keeps them all.
import { readFileSync, writeFileSync } from "node:fs";

const SNIPPED = [
  // A failed bounds check or unwrap passes its file and line to one of these, which takes much of the space.
  /panic_bounds_check|slice_index_fail|slice_error_fail|len_mismatch_fail|unwrap_failed|panicking::panic(_const|$)/,
  // Only panics use Debug, and only serde's errors format floats. The TypeScript checks what it passes to serde.
  /fmt::Debug|assert_failed|flt2dec|fmt::float|unicode::printable|grapheme_extend|escape_debug/,
  /serde_core::de::(Unexpected|OneOf|WithDecimalPoint)/,
];

/** @param {string} path The module, which must still have the names of its functions. */
export async function snip(path) {
  const { default: binaryen } = await import("binaryen");
  const module = binaryen.readBinary(readFileSync(path));
  for (let index = 0; index < module.getNumFunctions(); index++) {
    const function_ = module.getFunctionByIndex(index);
    const { name } = binaryen.getFunctionInfo(function_);
    // @ts-expect-error: binaryen's declarations lack `Function`.
    if (SNIPPED.some((pattern) => pattern.test(name))) binaryen.Function.setBody(function_, module.unreachable());
  }
  binaryen.setDebugInfo(true);
  const binary = Buffer.from(module.emitBinary());
  // @ts-expect-error: binaryen's declarations still have the method's earlier name.
  const { data, offset } = module.getDataSegmentInfo(module.getDataSegment(".rodata"));
  module.dispose();
  const constants = Buffer.from(data);
  const position = binary.indexOf(constants);
  clearLocations(constants, Number(offset));
  constants.copy(binary, position);
  writeFileSync(path, binary);
}

/**
 * Clears the file, line and column of each place that can panic. They compress badly, and most belong to the functions
 * above. Each is four words: the address and the length of a name that ends in ".rs" and a zero, a line and a column.
 * @param {Buffer} constants
 * @param {number} address Where the constants are in memory.
 */
function clearLocations(constants, address) {
  const original = Buffer.from(constants);
  for (let at = 0; at + 16 <= original.length; at += 4) {
    const start = original.readUInt32LE(at) - address;
    const end = start + original.readUInt32LE(at + 4);
    if (start < 0 || end - start < 4 || original.toString("latin1", end - 3, end + 1) !== ".rs\0") continue;
    if (!/^[\w./-]+$/.test(original.toString("latin1", start, end))) continue;
    constants.fill(0, start, end).fill(0, at + 4, at + 16);
  }
}
