//! Turns the symbols of a coded block into bytes.

use super::huffman::{Code, Symbol};

/// Indexes are masked to this, which spares the bounds checks. They never reach it.
const OUTPUT_BYTES: usize = 1 << 18;
/// Copies go this many bytes at a time, and may write as many past their end.
const WIDE: usize = 16;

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

#[derive(Clone)]
pub struct Codes {
    /// Literals, the end of the block, and lengths.
    pub literals: Code<2048>,
    pub distances: Code<512>,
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
    /// Decodes until `limit`, the last bytes of the input, or anything unusual, which it leaves to [`Codes::step`].
    #[inline(never)]
    pub fn run(&self, input: &mut Bits, output: &mut Output, mut end: usize, limit: usize) -> usize {
        let Some(first) = input.bytes.get((input.at / 8) as usize) else { return end };
        let (bytes, mut next) = (input.bytes, (input.at / 8) as usize + 1);
        let (mut buffer, mut held) = (u64::from(first >> (input.at % 8)), 8 - (input.at % 8) as u32);
        let mut symbol = None;
        while let Some(word) = bytes.get(next..next + 8).and_then(<[u8]>::first_chunk).filter(|_| end < limit) {
            // At least 56 bits: enough for four literals, or for a length and a distance, and the look at what follows.
            buffer |= u64::from_le_bytes(*word) << held;
            next += (63 - held as usize) / 8;
            held |= 56;
            let mut current = symbol.take().unwrap_or_else(|| self.literals.quick(buffer));
            if current.is_literal() {
                for _ in 0..4 {
                    output[end % OUTPUT_BYTES] = current.byte();
                    (end, buffer, held) = (end + 1, buffer >> current.bits(), held - current.bits());
                    current = self.literals.quick(buffer);
                    if !current.is_literal() {
                        break;
                    }
                }
                symbol = Some(current);
                continue;
            }
            if current.is_special() {
                break;
            }
            let after_length = buffer >> current.bits();
            let far = self.distances.quick(after_length);
            let (length, distance) = (current.value(buffer), far.value(after_length));
            if far.is_special() || distance > end {
                break;
            }
            (buffer, held) = (after_length >> far.bits(), held - current.bits() - far.bits());
            symbol = Some(self.literals.quick(buffer));
            repeat(output, end, distance, length);
            end += length;
        }
        input.at = 8 * next as u64 - u64::from(held);
        end
    }

    /// Decodes one symbol of any kind, with every check.
    pub fn step(&self, input: &mut Bits, output: &mut Output, end: &mut usize) -> Step {
        let word = input.peek();
        let symbol = self.literals.exact(word);
        let is_match = !symbol.is_literal() && !symbol.is_special();
        let far = if is_match { self.distances.exact(word >> symbol.bits()) } else { Symbol::number(0, 0) };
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
fn repeat(output: &mut Output, start: usize, mut distance: usize, length: usize) {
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
