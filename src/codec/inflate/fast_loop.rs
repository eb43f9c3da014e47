//! The fast loop that decodes nearly all of a Huffman block, and its lookup tables.
//!
//! The processor cannot predict whether a literal or a match comes next. Each iteration therefore decodes a literal, if
//! there is one, without a branch, and then expects a match. The remaining cost is three lookups that each depend on
//! the previous one. The tables hold single bytes at fixed addresses, so that no arithmetic is needed between them.

use std::cell::RefCell;

use super::huffman::{HuffmanCode, fill_entries};
use super::symbols::{BitReader, COPY_BYTES, OUTPUT_BYTES, Output, copy_match};
use crate::short_slices;

const LITERAL_TABLE_BITS: u32 = 11;
const LITERAL_TABLE_SIZE: usize = 1 << LITERAL_TABLE_BITS;
const DISTANCE_TABLE_SIZE: usize = 1 << 9;
const MAX_MATCH_BYTES: usize = 258;

/// Each table is indexed by the next bits of the input.
struct Tables {
    /// The number of bits in a literal, and in a length with its extra bits. An entry is 0 if the symbol is of another
    /// kind or is too long for the table.
    literal_bits: [u8; LITERAL_TABLE_SIZE],
    length_bits: [u8; LITERAL_TABLE_SIZE],
    /// The literal, or the length minus three.
    values: [u8; LITERAL_TABLE_SIZE],
    distance_bits: [u8; DISTANCE_TABLE_SIZE],
    distances: [Distance; DISTANCE_TABLE_SIZE],
}

#[derive(Clone, Copy)]
#[repr(C, align(8))]
struct Distance {
    /// It is `u32::MAX`, which ends the loop, for a code that is invalid or too long for the table.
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

/// Builds the tables that [`decode`] uses.
pub fn build_tables(literals: &HuffmanCode, distances: &HuffmanCode) {
    TABLES.with_borrow_mut(|tables| {
        tables.literal_bits.fill(0);
        tables.length_bits.fill(0);
        literals.for_each_symbol(|code, symbol| {
            let bits = symbol.bits();
            if symbol.is_literal() {
                fill_entries(&mut tables.literal_bits, code, bits, bits as u8);
                fill_entries(&mut tables.values, code, bits, symbol.byte());
            } else if !symbol.is_special() && bits <= LITERAL_TABLE_BITS {
                for with_extra in (code..1 << bits).step_by(1 << symbol.code_bits()) {
                    fill_entries(&mut tables.length_bits, with_extra, bits, bits as u8);
                    fill_entries(&mut tables.values, with_extra, bits, (symbol.value(with_extra as u64) - 3) as u8);
                }
            }
        });
        tables.distances.fill(Distance { base: u32::MAX, extra_mask: 0, code_bits: 0 });
        distances.for_each_symbol(|code, symbol| {
            if !symbol.is_special() {
                let (bits, code_bits) = (symbol.bits(), symbol.code_bits());
                let extra_mask = (1 << (bits - code_bits)) - 1;
                let distance = Distance { base: symbol.value(0) as u32, extra_mask, code_bits: code_bits as u8 };
                fill_entries(&mut tables.distance_bits, code, code_bits, bits as u8);
                fill_entries(&mut tables.distances, code, code_bits, distance);
            }
        });
    });
}

/// Decodes until the output reaches `limit`, the input is nearly used up, or a symbol is not in the tables.
/// Returns the new end of the output.
#[inline(never)]
pub fn decode(input: &mut BitReader, output: &mut Output, end: usize, limit: usize) -> usize {
    TABLES.with_borrow(|tables| tables.decode(input, output, end, limit.min(OUTPUT_BYTES - 2 * MAX_MATCH_BYTES)))
}

impl Tables {
    #[inline(always)]
    fn decode(&self, input: &mut BitReader, output: &mut Output, mut end: usize, limit: usize) -> usize {
        let Some((first, mut rest)) = input.bytes.get((input.at / 8) as usize..).and_then(<[u8]>::split_first) else {
            return end;
        };
        let (mut buffer, mut bit_count) = (u64::from(first >> (input.at % 8)), 8 - (input.at % 8) as u32);
        let mut next = input.peek() as usize % LITERAL_TABLE_SIZE;
        while let Some(word) = rest.first_chunk().filter(|_| end < limit) {
            // Refill to at least 56 bits: enough for a literal, a length, a 22-bit distance and the next lookup.
            buffer |= u64::from_le_bytes(*word).wrapping_shl(bit_count);
            rest = &rest[(!bit_count as usize & 63) / 8..];
            bit_count |= 56;

            let bits = u32::from(self.literal_bits[next]);
            output[end] = self.values[next];
            (end, buffer, bit_count) = (end + usize::from(bits > 0), buffer.wrapping_shr(bits), bit_count - bits);
            next = buffer as usize % LITERAL_TABLE_SIZE;

            let bits = u32::from(self.length_bits[next]);
            if bits == 0 {
                let bits @ 1.. = u32::from(self.literal_bits[next]) else { break };
                output[end] = self.values[next];
                (end, buffer, bit_count) = (end + 1, buffer.wrapping_shr(bits), bit_count - bits);
                next = buffer as usize % LITERAL_TABLE_SIZE;
                continue;
            }
            let (length, after) = (usize::from(self.values[next]) + 3, buffer.wrapping_shr(bits));
            let Distance { base, extra_mask, code_bits } = self.distances[after as usize % DISTANCE_TABLE_SIZE];
            let distance = (base + ((after as u32).wrapping_shr(code_bits.into()) & u32::from(extra_mask))) as usize;
            let Some(from) = end.checked_sub(distance) else { break };
            let distance_bits = u32::from(self.distance_bits[after as usize % DISTANCE_TABLE_SIZE]);
            (buffer, bit_count) = (after.wrapping_shr(distance_bits), bit_count - bits - distance_bits);
            next = buffer as usize % LITERAL_TABLE_SIZE;
            if length > 2 * COPY_BYTES || distance < length {
                copy_match(output, end, distance, length);
            } else {
                short_slices::copy_within::<COPY_BYTES>(output, from, end);
                short_slices::copy_within::<COPY_BYTES>(output, from + COPY_BYTES, end + COPY_BYTES);
            }
            end += length;
        }
        input.at = 8 * (input.bytes.len() - rest.len()) as u64 - u64::from(bit_count);
        end
    }
}
