// Makes a module smaller by replacing some functions of Rust's standard library with a trap, as wasm-snip does.
//
// Each is reached only on the way to a panic, which ends in a trap too. So every check stays, and only the text of some
// panic messages is lost. A quick build keeps them all.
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
    if (SNIPPED.some((pattern) => pattern.test(name))) binaryen.Function.setBody(function_, module.unreachable());
  }
  binaryen.setDebugInfo(true);
  writeFileSync(path, module.emitBinary());
  module.dispose();
}
