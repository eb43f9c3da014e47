//! The masked CRC-32C that guards a record's length and its data, and gzip's CRC-32.
//!
//! WebAssembly has no CRC instruction and no carry-less multiply, and a table costs a lookup for each byte. So long
//! data is first folded, by XOR alone, into a short remainder that has the same CRC.

use std::sync::LazyLock;

use crc::{Algorithm, CRC_32_ISCSI, CRC_32_ISO_HDLC, Crc, Table};

type Tables = [[u32; 256]; 16];

/// A CRC's polynomial, and a multiple of it that has few terms. That stays a multiple with any power of two bytes for
/// `x`, so a byte may be cleared by XORing it into those that lie the differences of the exponents further on.
trait Polynomial {
    /// The multiple's highest exponent.
    const SPAN: usize;
    const LOWER_EXPONENTS: &[usize];

    /// Made on first use: stored, they would add 16 kB that no compression shrinks.
    fn tables() -> &'static Tables;
}

struct Castagnoli;

impl Polynomial for Castagnoli {
    const SPAN: usize = 209;
    const LOWER_EXPONENTS: &[usize] = &[144, 54, 39, 14, 0];

    fn tables() -> &'static Tables {
        static TABLES: LazyLock<Tables> = LazyLock::new(|| tables_of(&CRC_32_ISCSI));
        &TABLES
    }
}

struct Gzip;

impl Polynomial for Gzip {
    const SPAN: usize = 300;
    const LOWER_EXPONENTS: &[usize] = &[155, 117, 89, 0];

    fn tables() -> &'static Tables {
        static TABLES: LazyLock<Tables> = LazyLock::new(|| tables_of(&CRC_32_ISO_HDLC));
        &TABLES
    }
}

/// No longer than the least difference, so that a block's bytes do not depend on one another.
const BLOCK: usize = 64;

#[inline(never)]
pub fn masked_crc(bytes: &[u8]) -> u32 {
    // Longer steps keep loads clear of the latest stores, but leave a longer remainder.
    let crc = match bytes.len() {
        ..1024 => by_table::<Castagnoli>(!0, bytes),
        1024..16384 => by_folding::<Castagnoli, 2, 4608>(!0, bytes),
        _ => by_folding::<Castagnoli, 8, 9984>(!0, bytes),
    };
    (!crc).rotate_right(15).wrapping_add(0xa282_ead8)
}

/// The CRC-32 of what had the CRC-32 `crc`, followed by `bytes`.
pub fn gzip_crc(crc: u32, bytes: &[u8]) -> u32 {
    !if bytes.len() < 2048 { by_table::<Gzip>(!crc, bytes) } else { by_folding::<Gzip, 4, 9472>(!crc, bytes) }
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
    rest.iter().fold(crc, |crc, byte| crc >> 8 ^ tables[0][usize::from(crc as u8 ^ byte)])
}

#[inline(always)]
fn step<const N: usize>(tables: &Tables, crc: u32, block: &[u8; N]) -> u32 {
    let look_up = |at: usize, byte: u8| tables[N - 1 - at][usize::from(byte)];
    let later = (4..N).fold(0, |sum, at| sum ^ look_up(at, block[at]));
    let first = (crc ^ u32::from_le_bytes([block[0], block[1], block[2], block[3]])).to_le_bytes();
    (0..4).fold(later, |sum, at| sum ^ look_up(at, first[at]))
}

#[inline(never)]
fn by_folding<P: Polynomial, const STEP: usize, const ROOM: usize>(crc: u32, bytes: &[u8]) -> u32 {
    let history = P::SPAN * STEP;
    let (lead, blocks) = bytes.as_rchunks();
    let (folded, tail) = blocks.split_at(blocks.len() - history.div_ceil(BLOCK));
    // The bytes as they stood when they were cleared: the last `history` of them, and then room for more.
    let mut cleared = [0; ROOM];
    // Only the longest distance reaches the data from here, which carries the CRC so far into it.
    cleared[..4].copy_from_slice(&by_table::<P>(crc, lead).to_le_bytes());
    for run in folded.chunks((ROOM - history) / BLOCK) {
        for (index, block) in run.iter().enumerate() {
            let place = &mut cleared[index * BLOCK..][..history + BLOCK];
            let sum = with_earlier::<P, STEP>(*block, place);
            place[history..].copy_from_slice(&sum);
        }
        cleared.copy_within(run.len() * BLOCK..run.len() * BLOCK + history, 0);
    }
    // The tail receives, but is not cleared in its turn.
    cleared[history..][..history + BLOCK].fill(0);
    let received = |(index, block): (usize, &[u8; BLOCK])| with_earlier::<P, STEP>(*block, &cleared[index * BLOCK..]);
    tail.iter().enumerate().map(received).fold(0, |crc, block| by_table::<P>(crc, &block))
}

/// XORs into `block` what the bytes that end `SPAN` steps into `earlier` send to it.
#[inline(always)]
fn with_earlier<P: Polynomial, const STEP: usize>(mut block: [u8; BLOCK], earlier: &[u8]) -> [u8; BLOCK] {
    for exponent in P::LOWER_EXPONENTS {
        let sent = &earlier[exponent * STEP..][..BLOCK];
        block.iter_mut().zip(sent).for_each(|(byte, sent)| *byte ^= sent);
    }
    block
}
