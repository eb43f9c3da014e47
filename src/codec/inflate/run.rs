//! The loop that decodes nearly all of a coded block, and the tables that are laid out for it.
//!
//! Whether a literal or a match comes next is a wrong guess half the time. So each turn takes a literal if there is
//! one, with no branch, and then expects a match. What is left is a chain of three lookups, each waiting for the one
//! before: the tables hold single bytes and stand at fixed addresses, so that no arithmetic lengthens it.

use std::cell::RefCell;

use super::huffman::{Code, spread};
use super::symbols::{Bits, OUTPUT_BYTES, Output, WIDE, repeat};

const NEAR_BITS: u32 = 11;
const NEAR: usize = 1 << NEAR_BITS;
const FAR: usize = 1 << 9;
const LONGEST_MATCH: usize = 258;

/// Indexed by the next bits of the input.
struct Tables {
    /// How many bits the literal takes, or the length with its extra ones. 0 where they are anything else, or too many.
    literal_bits: [u8; NEAR],
    length_bits: [u8; NEAR],
    /// The literal, or the length less three.
    values: [u8; NEAR],
    distance_bits: [u8; FAR],
    distances: [Distance; FAR],
}

#[derive(Clone, Copy)]
#[repr(C, align(8))]
struct Distance {
    /// Out of any reach for a code that is invalid, or too long for the table.
    base: u32,
    extra_mask: u16,
    code_bits: u8,
}

thread_local! {
    static TABLES: RefCell<Tables> = const {
        RefCell::new(Tables {
            literal_bits: [0; _],
            length_bits: [0; _],
            values: [0; _],
            distance_bits: [0; _],
            distances: [Distance { base: 0, extra_mask: 0, code_bits: 0 }; _],
        })
    };
}

/// Sets the codes that [`run`] decodes.
pub fn prepare(literals: &Code, distances: &Code) {
    TABLES.with_borrow_mut(|tables| {
        tables.literal_bits.fill(0);
        tables.length_bits.fill(0);
        literals.each(|code, symbol| {
            let bits = symbol.bits();
            if symbol.is_literal() {
                spread(&mut tables.literal_bits, code, bits, bits as u8);
                spread(&mut tables.values, code, bits, symbol.byte());
            } else if !symbol.is_special() && bits <= NEAR_BITS {
                for with_extra in (code..1 << bits).step_by(1 << symbol.code_bits()) {
                    spread(&mut tables.length_bits, with_extra, bits, bits as u8);
                    spread(&mut tables.values, with_extra, bits, (symbol.value(with_extra as u64) - 3) as u8);
                }
            }
        });
        tables.distances.fill(Distance { base: u32::MAX, extra_mask: 0, code_bits: 0 });
        distances.each(|code, symbol| {
            if !symbol.is_special() {
                let (bits, code_bits) = (symbol.bits(), symbol.code_bits());
                let extra_mask = (1 << (bits - code_bits)) - 1;
                let distance = Distance { base: symbol.value(0) as u32, extra_mask, code_bits: code_bits as u8 };
                spread(&mut tables.distance_bits, code, code_bits, bits as u8);
                spread(&mut tables.distances, code, code_bits, distance);
            }
        });
    });
}

/// Decodes until `limit`, the last bytes of the input, or anything that the tables lack. Gives the new end.
#[inline(never)]
pub fn run(input: &mut Bits, output: &mut Output, end: usize, limit: usize) -> usize {
    TABLES.with_borrow(|tables| tables.run(input, output, end, limit.min(OUTPUT_BYTES - 2 * LONGEST_MATCH)))
}

impl Tables {
    #[inline(always)]
    fn run(&self, input: &mut Bits, output: &mut Output, mut end: usize, limit: usize) -> usize {
        let Some((first, mut rest)) = input.bytes.get((input.at / 8) as usize..).and_then(<[u8]>::split_first) else {
            return end;
        };
        let (mut buffer, mut held) = (u64::from(first >> (input.at % 8)), 8 - (input.at % 8) as u32);
        let mut next = input.peek() as usize % NEAR;
        while let Some(word) = rest.first_chunk().filter(|_| end < limit) {
            // At least 56 bits: a literal, a length, a distance of 22, and the look at what follows.
            buffer |= u64::from_le_bytes(*word).wrapping_shl(held);
            rest = &rest[(!held as usize & 63) / 8..];
            held |= 56;

            let bits = u32::from(self.literal_bits[next]);
            output[end] = self.values[next];
            (end, buffer, held) = (end + usize::from(bits > 0), buffer.wrapping_shr(bits), held - bits);
            next = buffer as usize % NEAR;

            let bits = u32::from(self.length_bits[next]);
            if bits == 0 {
                let bits @ 1.. = u32::from(self.literal_bits[next]) else { break };
                output[end] = self.values[next];
                (end, buffer, held) = (end + 1, buffer.wrapping_shr(bits), held - bits);
                next = buffer as usize % NEAR;
                continue;
            }
            let (length, after) = (usize::from(self.values[next]) + 3, buffer.wrapping_shr(bits));
            let Distance { base, extra_mask, code_bits } = self.distances[after as usize % FAR];
            let distance = (base + ((after as u32).wrapping_shr(code_bits.into()) & u32::from(extra_mask))) as usize;
            let Some(from) = end.checked_sub(distance) else { break };
            let distance_bits = u32::from(self.distance_bits[after as usize % FAR]);
            (buffer, held) = (after.wrapping_shr(distance_bits), held - bits - distance_bits);
            next = buffer as usize % NEAR;
            if length > 2 * WIDE || distance < length {
                repeat(output, end, distance, length);
            } else {
                output.copy_within(from..from + WIDE, end);
                output.copy_within(from + WIDE..from + 2 * WIDE, end + WIDE);
            }
            end += length;
        }
        input.at = 8 * (input.bytes.len() - rest.len()) as u64 - u64::from(held);
        end
    }
}
