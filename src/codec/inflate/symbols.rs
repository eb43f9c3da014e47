//! What the symbols of a coded block mean, taken one at a time.

use super::huffman::{Code, Symbol};

/// Indexes are masked to this, which spares the bounds checks. They never reach it.
pub const OUTPUT_BYTES: usize = 1 << 18;
/// Copies go this many bytes at a time, and may write as many past their end.
pub const WIDE: usize = 16;

pub type Output = [u8; OUTPUT_BYTES + WIDE];

/// A place in the input, counted in bits. Past the end, the input reads as zeros.
#[derive(Clone, Copy)]
pub struct Bits<'a> {
    pub bytes: &'a [u8],
    pub at: u64,
}

impl Bits<'_> {
    /// The next 57 bits or more.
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

pub struct Codes {
    /// Literals, the end of the block, and lengths.
    pub literals: Code,
    pub distances: Code,
}

pub enum Step {
    Wrote,
    EndOfBlock,
    /// The input ends inside the symbol, which was not taken.
    Starved,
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

impl Codes {
    /// Decodes one symbol of any kind, with every check.
    pub fn step(&self, input: &mut Bits, output: &mut Output, end: &mut usize) -> Step {
        let word = input.peek();
        let symbol = self.literals.symbol(word);
        let is_match = !symbol.is_literal() && !symbol.is_special();
        let far = if is_match { self.distances.symbol(word >> symbol.bits()) } else { Symbol::number(0, 0) };
        let after = Bits { at: input.at + u64::from(symbol.bits() + far.bits()), ..*input };
        let is_invalid = far.is_special() || (symbol.is_special() && !symbol.is_end());
        if after.is_past_end() || (is_invalid && Bits { at: after.at + 1, ..after }.is_past_end()) {
            return Step::Starved;
        }
        *input = after;
        if is_invalid {
            return Step::Damaged("an invalid code");
        } else if symbol.is_end() {
            return Step::EndOfBlock;
        } else if symbol.is_literal() {
            output[*end] = symbol.byte();
            *end += 1;
            return Step::Wrote;
        }
        let (length, distance) = (symbol.value(word), far.value(word >> symbol.bits()));
        if distance > *end {
            return Step::Damaged("a distance that leads too far back");
        }
        repeat(output, *end, distance, length);
        *end += length;
        Step::Wrote
    }
}

/// Writes at `start` the `length` bytes that begin `distance` before it, which may overlap them.
#[inline(always)]
pub fn repeat(output: &mut Output, start: usize, mut distance: usize, length: usize) {
    let mut at = start;
    loop {
        let from = (at - distance) % OUTPUT_BYTES;
        output.copy_within(from..from + WIDE, at % OUTPUT_BYTES);
        at += distance.min(WIDE);
        if at >= start + length {
            return;
        }
        // Only `distance` bytes of that were right, but the pattern now stands twice.
        distance += if distance < WIDE { distance } else { 0 };
    }
}
