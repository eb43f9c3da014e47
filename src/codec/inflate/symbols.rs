//! Decodes the symbols of a Huffman block one at a time. This handles every case that the fast loop does not.

use super::huffman::{HuffmanCode, Symbol};
use crate::short_slices;

/// Indexes never reach this size. They are still taken modulo it, so that the compiler omits the bounds checks.
pub const OUTPUT_BYTES: usize = 1 << 18;
/// Matches are copied this many bytes at a time, so a copy may write this far past its end.
pub const COPY_BYTES: usize = 16;

pub type Output = [u8; OUTPUT_BYTES + COPY_BYTES];

/// A position in the input, counted in bits. Past the end, the input reads as zeros.
#[derive(Clone, Copy)]
pub struct BitReader<'a> {
    pub bytes: &'a [u8],
    pub at: u64,
}

impl BitReader<'_> {
    /// Returns at least the next 57 bits, without consuming them.
    pub fn peek(self) -> u64 {
        let rest = self.bytes.get((self.at / 8) as usize..).unwrap_or_default();
        let padded = || rest.iter().rfold(0, |word, byte| word << 8 | u64::from(*byte));
        rest.first_chunk().map_or_else(padded, |word| u64::from_le_bytes(*word)) >> (self.at % 8)
    }

    pub fn take(&mut self, count: u32) -> usize {
        let value = self.peek() & !(u64::MAX << count);
        self.at += u64::from(count);
        value as usize
    }

    pub fn is_past_end(self) -> bool {
        self.at > 8 * self.bytes.len() as u64
    }
}

pub struct BlockCodes {
    /// Literals, the end of the block, and lengths.
    pub literals: HuffmanCode,
    pub distances: HuffmanCode,
}

pub enum SymbolResult {
    Wrote,
    EndOfBlock,
    /// The input ends inside the symbol, which was not consumed.
    NeedsInput,
    Damaged(&'static str),
}

pub fn literal_or_length(index: usize) -> Symbol {
    match index {
        ..256 => Symbol::literal(index),
        256 => Symbol::END,
        257..265 => Symbol::number(index - 254, 0),
        265..285 => Symbol::number(3 + ((4 + (index - 261) % 4) << ((index - 261) / 4)), (index - 261) / 4),
        285 => Symbol::number(258, 0),
        _ => Symbol::INVALID,
    }
}

pub fn distance(index: usize) -> Symbol {
    match index {
        ..4 => Symbol::number(index + 1, 0),
        4..30 => Symbol::number(1 + ((2 + index % 2) << (index / 2 - 1)), index / 2 - 1),
        _ => Symbol::INVALID,
    }
}

impl BlockCodes {
    /// Decodes one symbol of any kind, with every check.
    pub fn decode_symbol(&self, input: &mut BitReader, output: &mut Output, end: &mut usize) -> SymbolResult {
        let word = input.peek();
        let symbol = self.literals.symbol(word);
        let is_match = !symbol.is_literal() && !symbol.is_special();
        let distance_symbol =
            if is_match { self.distances.symbol(word >> symbol.bits()) } else { Symbol::number(0, 0) };
        let after = BitReader { at: input.at + u64::from(symbol.bits() + distance_symbol.bits()), ..*input };
        let is_invalid = distance_symbol.is_special() || (symbol.is_special() && !symbol.is_end());
        if after.is_past_end() || (is_invalid && BitReader { at: after.at + 1, ..after }.is_past_end()) {
            return SymbolResult::NeedsInput;
        }
        *input = after;
        if is_invalid {
            return SymbolResult::Damaged("an invalid code");
        } else if symbol.is_end() {
            return SymbolResult::EndOfBlock;
        } else if symbol.is_literal() {
            output[*end] = symbol.byte();
            *end += 1;
            return SymbolResult::Wrote;
        }
        let (length, distance) = (symbol.value(word), distance_symbol.value(word >> symbol.bits()));
        if distance > *end {
            return SymbolResult::Damaged("a distance that points before the start of the data");
        }
        copy_match(output, *end, distance, length);
        *end += length;
        SymbolResult::Wrote
    }
}

/// Copies `length` bytes to `start` from `distance` bytes before it. The two ranges may overlap.
#[inline(always)]
pub fn copy_match(output: &mut Output, start: usize, mut distance: usize, length: usize) {
    let mut at = start;
    loop {
        let from = (at - distance) % OUTPUT_BYTES;
        short_slices::copy_within::<COPY_BYTES>(output, from, at % OUTPUT_BYTES);
        at += distance.min(COPY_BYTES);
        if at >= start + length {
            return;
        }
        // Only the first `distance` bytes of that copy were valid, but the pattern is now twice as long.
        distance += if distance < COPY_BYTES { distance } else { 0 };
    }
}
