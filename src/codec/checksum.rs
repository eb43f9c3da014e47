//! The masked CRC-32C that guards a record's length and its data, and gzip's CRC-32.
//!
//! WebAssembly has no CRC instruction and no carry-less multiply, and a table costs a lookup for each byte. So long
//! data is first folded, by XOR alone, into a short remainder that has the same CRC.

use std::sync::LazyLock;

use crc::{Algorithm, CRC_32_ISCSI, CRC_32_ISO_HDLC, Crc, Table};

use crate::simd::Simd128;

type Tables = [[u32; 256]; 16];

/// What folding far keeps at hand. Shorter data gains too little from it.
const FAR_ROOM: usize = 16 << 10;
const FAR_BLOCK: usize = 64;

/// A CRC's polynomial, and a multiple of it that has few terms. That stays a multiple with a byte for `x`, so a byte may
/// be cleared by XORing it into those that lie the differences of the exponents further on.
trait Polynomial {
    /// The multiple's highest exponent less each of the others. None is under 16, so that no byte of a register depends
    /// on another, and none is so great that the bytes it reaches back to would not fit in the registers.
    const DISTANCES: &[usize];
    /// The same for a multiple of four terms, the fewest there are within the processor's nearest cache. Longest first.
    const FAR_DISTANCES: [usize; 3];

    /// Made on first use: stored, they would add 16 kB that no compression shrinks.
    fn tables() -> &'static Tables;
}

struct Castagnoli;

impl Polynomial for Castagnoli {
    const DISTANCES: &[usize] = &[62, 54, 52, 48, 46, 45, 43, 40, 19];
    const FAR_DISTANCES: [usize; 3] = [5321, 2830, 1747];

    fn tables() -> &'static Tables {
        static TABLES: LazyLock<Tables> = LazyLock::new(|| tables_of(&CRC_32_ISCSI));
        &TABLES
    }
}

struct Gzip;

impl Polynomial for Gzip {
    const DISTANCES: &[usize] = &[109, 99, 85, 55, 54, 33, 26];
    const FAR_DISTANCES: [usize; 3] = [4018, 2181, 1927];

    fn tables() -> &'static Tables {
        static TABLES: LazyLock<Tables> = LazyLock::new(|| tables_of(&CRC_32_ISO_HDLC));
        &TABLES
    }
}

#[inline]
pub fn masked_crc(bytes: &[u8]) -> u32 {
    (!update::<Castagnoli, 4>(!0, bytes)).rotate_right(15).wrapping_add(0xa282_ead8)
}

/// The CRC-32 of what had the CRC-32 `crc`, followed by `bytes`.
pub fn gzip_crc(crc: u32, bytes: &[u8]) -> u32 {
    !update::<Gzip, 7>(!crc, bytes)
}

/// `REGISTERS` hold the longest of the distances.
#[inline(always)]
fn update<P: Polynomial, const REGISTERS: usize>(crc: u32, bytes: &[u8]) -> u32 {
    if bytes.len() < 32 * REGISTERS {
        by_table::<P>(crc, bytes)
    } else if bytes.len() < FAR_ROOM {
        by_folding::<P, REGISTERS>(crc, bytes)
    } else {
        by_far_folding::<P, REGISTERS>(crc, bytes)
    }
}

#[inline(never)]
fn tables_of(algorithm: &'static Algorithm<u32>) -> Tables {
    *Crc::<u32, Table<16>>::new(algorithm).table()
}

/// The `crc` crate takes its last fifteen bytes one at a time, which is most of a small record.
#[inline(never)]
fn by_table<P: Polynomial>(mut crc: u32, bytes: &[u8]) -> u32 {
    let tables = P::tables();
    let (blocks, mut rest) = bytes.as_chunks::<16>();
    crc = blocks.iter().fold(crc, |crc, block| step(tables, crc, block));
    if let Some((block, after)) = rest.split_first_chunk::<8>() {
        (crc, rest) = (step(tables, crc, block), after);
    }
    if let Some((block, after)) = rest.split_first_chunk::<4>() {
        (crc, rest) = (step(tables, crc, block), after);
    }
    if let Some((block, after)) = rest.split_first_chunk::<2>() {
        (crc, rest) = (step(tables, crc, block), after);
    }
    rest.first_chunk::<1>().map_or(crc, |block| step(tables, crc, block))
}

#[inline(always)]
fn step<const N: usize>(tables: &Tables, crc: u32, block: &[u8; N]) -> u32 {
    // The bytes that do not wait for `crc` come first.
    (0..N).rev().fold(crc.unbounded_shr(8 * N as u32), |sum, at| {
        sum ^ tables[N - 1 - at][usize::from(block[at] ^ crc.unbounded_shr(8 * at as u32) as u8)]
    })
}

#[inline(never)]
fn by_folding<P: Polynomial, const REGISTERS: usize>(crc: u32, bytes: &[u8]) -> u32 {
    let (lead, blocks) = bytes.as_rchunks();
    let (folded, tail) = blocks.split_at(blocks.len() - REGISTERS);
    let (zero, crc) = (Simd128::new([0; 16]), Simd128::new(u128::from(crc).to_le_bytes()));
    // The latest blocks as they stood when they were cleared.
    let mut cleared = [zero; REGISTERS];
    // The CRC so far goes into the first four bytes. Zeros before them change nothing, and make a block of the lead.
    cleared[REGISTERS - 1] = Simd128::new(bytes.as_chunks().0[0]).xor(crc).moved(16 - lead.len() as i8);
    cleared = shifted(cleared, with_earlier::<P, REGISTERS>(&folded[0], &cleared).xor(crc.moved(-(lead.len() as i8))));
    // After a whole round each block is back in its register, with no moves.
    let (rounds, rest) = folded[1..].as_chunks::<REGISTERS>();
    for round in rounds {
        for block in round {
            cleared = shifted(cleared, with_earlier::<P, REGISTERS>(block, &cleared));
        }
    }
    for block in rest {
        cleared = shifted(cleared, with_earlier::<P, REGISTERS>(block, &cleared));
    }
    // The tail receives, but is not cleared in its turn.
    let mut remainder = [[0; 16]; REGISTERS];
    for (place, block) in remainder.iter_mut().zip(tail) {
        *place = with_earlier::<P, REGISTERS>(block, &cleared).bytes();
        cleared = shifted(cleared, zero);
    }
    by_table::<P>(0, remainder.as_flattened())
}

#[inline(always)]
fn shifted<const N: usize>(blocks: [Simd128; N], latest: Simd128) -> [Simd128; N] {
    std::array::from_fn(|at| if at + 1 < N { blocks[at + 1] } else { latest })
}

/// `block`, and what the blocks right before it send to it.
#[inline(always)]
fn with_earlier<P: Polynomial, const N: usize>(block: &[u8; 16], earlier: &[Simd128; N]) -> Simd128 {
    let mut sum = Simd128::new(*block);
    for distance in P::DISTANCES {
        let from = 16 * N - distance;
        sum = sum.xor(earlier[from / 16].straddle(earlier[from.div_ceil(16)], from % 16));
    }
    sum
}

/// Three loads in place of a shuffle for each of the near distances, but a remainder of some kilobytes.
#[inline(never)]
fn by_far_folding<P: Polynomial, const REGISTERS: usize>(crc: u32, bytes: &[u8]) -> u32 {
    let history = P::FAR_DISTANCES[0].next_multiple_of(FAR_BLOCK);
    let (lead, blocks) = bytes.as_rchunks();
    let (folded, tail) = blocks.split_at(blocks.len() - history / FAR_BLOCK);
    // The latest `history` bytes as they stood when they were cleared, and then room for more.
    let mut cleared = [0; FAR_ROOM];
    // Only the longest distance reaches the data from here, which carries the CRC so far into it.
    cleared[history - P::FAR_DISTANCES[0]..][..4].copy_from_slice(&by_table::<P>(crc, lead).to_le_bytes());
    for run in folded.chunks((FAR_ROOM - history) / FAR_BLOCK) {
        for (index, block) in run.iter().enumerate() {
            let place = &mut cleared[index * FAR_BLOCK..][..history + FAR_BLOCK];
            let sum = with_far::<P>(*block, place);
            place[history..].copy_from_slice(&sum);
        }
        cleared.copy_within(run.len() * FAR_BLOCK..run.len() * FAR_BLOCK + history, 0);
    }
    // The tail receives, but is not cleared in its turn. Each block of it replaces one that no later block needs.
    cleared[history..2 * history].fill(0);
    for (index, block) in tail.iter().enumerate() {
        let place = &mut cleared[index * FAR_BLOCK..][..history + FAR_BLOCK];
        let sum = with_far::<P>(*block, place);
        place[..FAR_BLOCK].copy_from_slice(&sum);
    }
    by_folding::<P, REGISTERS>(0, &cleared[..history])
}

/// `block`, and what is sent to it when it stands at the end of `place`.
#[inline(always)]
fn with_far<P: Polynomial>(mut block: [u8; FAR_BLOCK], place: &[u8]) -> [u8; FAR_BLOCK] {
    for distance in P::FAR_DISTANCES {
        let sent = &place[place.len() - FAR_BLOCK - distance..][..FAR_BLOCK];
        block.iter_mut().zip(sent).for_each(|(byte, sent)| *byte ^= sent);
    }
    block
}
