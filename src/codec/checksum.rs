//! The masked CRC-32C that protects a record's length and data, and gzip's CRC-32.
//!
//! WebAssembly has no CRC instruction and no carry-less multiplication, and a table costs one lookup for each byte.
//! Long data is therefore first folded: it is reduced, using only XOR, to a short remainder that has the same CRC.
//!
//! Folding is long division by a multiple of the CRC's polynomial that has few terms. Such a multiple is still a
//! multiple when each power of `x` stands for a byte instead of a bit. A byte can thus be eliminated by XORing it into
//! a few later bytes, whose distances from it are the differences between the multiple's exponents.
//!
//! `npm run bench -- --only codecs` compares this code with the usual libraries.

use std::sync::LazyLock;

use crc::{Algorithm, CRC_32_ISCSI, CRC_32_ISO_HDLC, Crc, Table};

use crate::simd::Simd128;

type Tables = [[u32; 256]; 16];

/// The size of the buffer that `fold_in_buffer` uses. Data shorter than this is folded in registers.
const FOLD_BUFFER_BYTES: usize = 16 << 10;
const FOLD_BLOCK_BYTES: usize = 64;

/// A CRC's polynomial, described by its lookup tables and by two of its multiples.
trait Polynomial {
    /// The differences between a multiple's highest exponent and each of its others. All are at least 16, so that the
    /// bytes of one register do not depend on each other, and all are small enough to stay within the registers.
    const REGISTER_DISTANCES: &[usize];
    /// The same differences, longest first, for a multiple with four terms. No multiple that fits in the processor's
    /// L1 cache has fewer.
    const BUFFER_DISTANCES: [usize; 3];

    /// The tables are built on first use, because storing them would add 16 kB of incompressible data to the module.
    fn tables() -> &'static Tables;
}

struct Castagnoli;

impl Polynomial for Castagnoli {
    const REGISTER_DISTANCES: &[usize] = &[62, 54, 52, 48, 46, 45, 43, 40, 19];
    const BUFFER_DISTANCES: [usize; 3] = [5321, 2830, 1747];

    #[inline(always)]
    fn tables() -> &'static Tables {
        static TABLES: LazyLock<Tables> = LazyLock::new(|| build_tables(&CRC_32_ISCSI));
        &TABLES
    }
}

struct Gzip;

impl Polynomial for Gzip {
    const REGISTER_DISTANCES: &[usize] = &[109, 99, 85, 55, 54, 33, 26];
    const BUFFER_DISTANCES: [usize; 3] = [4018, 2181, 1927];

    #[inline(always)]
    fn tables() -> &'static Tables {
        static TABLES: LazyLock<Tables> = LazyLock::new(|| build_tables(&CRC_32_ISO_HDLC));
        &TABLES
    }
}

/// Returns the CRC-32C of `bytes`, rotated and offset as the TFRecord format requires.
#[inline]
pub fn masked_crc(bytes: &[u8]) -> u32 {
    (!update::<Castagnoli, 4>(!0, bytes)).rotate_right(15).wrapping_add(0xa282_ead8)
}

/// Extends `crc`, which is the CRC-32 of the earlier data, with `bytes`.
pub fn gzip_crc(crc: u32, bytes: &[u8]) -> u32 {
    !update::<Gzip, 7>(!crc, bytes)
}

/// `REGISTERS` is the number of 16-byte registers that the longest register distance spans.
#[inline(always)]
fn update<P: Polynomial, const REGISTERS: usize>(crc: u32, bytes: &[u8]) -> u32 {
    if bytes.len() < 32 * REGISTERS {
        update_by_table::<P>(crc, bytes)
    } else if bytes.len() < FOLD_BUFFER_BYTES {
        fold_in_registers::<P, REGISTERS>(crc, bytes)
    } else {
        fold_in_buffer::<P, REGISTERS>(crc, bytes)
    }
}

#[inline(never)]
fn build_tables(algorithm: &'static Algorithm<u32>) -> Tables {
    *Crc::<u32, Table<16>>::new(algorithm).table()
}

/// The `crc` crate processes up to fifteen final bytes one at a time, which is most of a small record. This does not.
#[inline(never)]
fn update_by_table<P: Polynomial>(mut crc: u32, bytes: &[u8]) -> u32 {
    let tables = P::tables();
    let (blocks, mut rest) = bytes.as_chunks::<16>();
    crc = blocks.iter().fold(crc, |crc, block| update_block(tables, crc, block));
    if let Some((block, after)) = rest.split_first_chunk::<8>() {
        (crc, rest) = (update_block(tables, crc, block), after);
    }
    if let Some((block, after)) = rest.split_first_chunk::<4>() {
        (crc, rest) = (update_block(tables, crc, block), after);
    }
    if let Some((block, after)) = rest.split_first_chunk::<2>() {
        (crc, rest) = (update_block(tables, crc, block), after);
    }
    rest.first_chunk::<1>().map_or(crc, |block| update_block(tables, crc, block))
}

#[inline(always)]
fn update_block<const N: usize>(tables: &Tables, crc: u32, block: &[u8; N]) -> u32 {
    // The bytes that do not depend on `crc` are looked up first, so that the processor can start on them early.
    (0..N).rev().fold(crc.unbounded_shr(8 * N as u32), |sum, at| {
        sum ^ tables[N - 1 - at][usize::from(block[at] ^ crc.unbounded_shr(8 * at as u32) as u8)]
    })
}

#[inline(never)]
fn fold_in_registers<P: Polynomial, const REGISTERS: usize>(crc: u32, bytes: &[u8]) -> u32 {
    let (head, blocks) = bytes.as_rchunks();
    let (folded, tail) = blocks.split_at(blocks.len() - REGISTERS);
    let (zero, crc) = (Simd128::new([0; 16]), Simd128::new(u128::from(crc).to_le_bytes()));
    // These are the most recent blocks, with the values that they had when they were eliminated.
    let mut eliminated = [zero; REGISTERS];
    // The CRC so far is XORed into the first four bytes. Leading zeros do not change a CRC, so they pad the head.
    eliminated[REGISTERS - 1] = Simd128::new(bytes.as_chunks().0[0]).xor(crc).shift_bytes(16 - head.len() as i8);
    eliminated = push_block(
        eliminated,
        xor_from_registers::<P, REGISTERS>(&folded[0], &eliminated).xor(crc.shift_bytes(-(head.len() as i8))),
    );
    // Unrolling by the number of registers lets the compiler rotate them without any move instructions.
    let (rounds, rest) = folded[1..].as_chunks::<REGISTERS>();
    for round in rounds {
        for block in round {
            eliminated = push_block(eliminated, xor_from_registers::<P, REGISTERS>(block, &eliminated));
        }
    }
    for block in rest {
        eliminated = push_block(eliminated, xor_from_registers::<P, REGISTERS>(block, &eliminated));
    }
    // Earlier blocks are XORed into the tail, but the tail is not eliminated: it is the remainder.
    let mut remainder = [[0; 16]; REGISTERS];
    for (slot, block) in remainder.iter_mut().zip(tail) {
        *slot = xor_from_registers::<P, REGISTERS>(block, &eliminated).bytes();
        eliminated = push_block(eliminated, zero);
    }
    update_by_table::<P>(0, remainder.as_flattened())
}

#[inline(always)]
fn push_block<const N: usize>(blocks: [Simd128; N], latest: Simd128) -> [Simd128; N] {
    std::array::from_fn(|at| if at + 1 < N { blocks[at + 1] } else { latest })
}

/// Returns `block` XORed with the bytes at each register distance before it.
#[inline(always)]
fn xor_from_registers<P: Polynomial, const N: usize>(block: &[u8; 16], earlier: &[Simd128; N]) -> Simd128 {
    let mut sum = Simd128::new(*block);
    for distance in P::REGISTER_DISTANCES {
        let from = 16 * N - distance;
        sum = sum.xor(earlier[from / 16].concat_and_skip(earlier[from.div_ceil(16)], from % 16));
    }
    sum
}

/// Folds with three loads for each block, which is faster than a shuffle for each register distance.
/// It leaves a remainder of several kilobytes, which is then folded in registers.
#[inline(never)]
fn fold_in_buffer<P: Polynomial, const REGISTERS: usize>(crc: u32, bytes: &[u8]) -> u32 {
    let history = P::BUFFER_DISTANCES[0].next_multiple_of(FOLD_BLOCK_BYTES);
    let (head, blocks) = bytes.as_rchunks();
    let (folded, tail) = blocks.split_at(blocks.len() - history / FOLD_BLOCK_BYTES);
    // The buffer starts with the last `history` eliminated bytes, and the rest is space for new ones.
    let mut eliminated = [0; FOLD_BUFFER_BYTES];
    // Only the longest distance reaches the data from this position, so the CRC so far is XORed into it once.
    eliminated[history - P::BUFFER_DISTANCES[0]..][..4].copy_from_slice(&update_by_table::<P>(crc, head).to_le_bytes());
    for group in folded.chunks((FOLD_BUFFER_BYTES - history) / FOLD_BLOCK_BYTES) {
        for (index, block) in group.iter().enumerate() {
            let window = &mut eliminated[index * FOLD_BLOCK_BYTES..][..history + FOLD_BLOCK_BYTES];
            let sum = xor_from_buffer::<P>(*block, window);
            window[history..].copy_from_slice(&sum);
        }
        eliminated.copy_within(group.len() * FOLD_BLOCK_BYTES..group.len() * FOLD_BLOCK_BYTES + history, 0);
    }
    // The tail is the remainder. Each of its blocks overwrites a block of history that is no longer needed.
    eliminated[history..2 * history].fill(0);
    for (index, block) in tail.iter().enumerate() {
        let window = &mut eliminated[index * FOLD_BLOCK_BYTES..][..history + FOLD_BLOCK_BYTES];
        let sum = xor_from_buffer::<P>(*block, window);
        window[..FOLD_BLOCK_BYTES].copy_from_slice(&sum);
    }
    fold_in_registers::<P, REGISTERS>(0, &eliminated[..history])
}

/// Returns `block`, whose position is the end of `window`, XORed with the bytes at each buffer distance before it.
#[inline(always)]
fn xor_from_buffer<P: Polynomial>(mut block: [u8; FOLD_BLOCK_BYTES], window: &[u8]) -> [u8; FOLD_BLOCK_BYTES] {
    for distance in P::BUFFER_DISTANCES {
        let earlier = &window[window.len() - FOLD_BLOCK_BYTES - distance..][..FOLD_BLOCK_BYTES];
        block.iter_mut().zip(earlier).for_each(|(byte, earlier)| *byte ^= earlier);
    }
    block
}
