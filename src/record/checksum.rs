//! The masked CRC-32C that guards a record's length and its data.
//!
//! WebAssembly has no CRC instruction and no carry-less multiply, and a table costs a lookup for each byte. So long
//! data is first folded, by XOR alone, into a short remainder that has the same CRC.

use std::sync::LazyLock;

use crc::{CRC_32_ISCSI, Crc, Table};

/// Made on first use: stored, it would add 16 kB that no compression shrinks.
static CRC32C: LazyLock<Crc<u32, Table<16>>> = LazyLock::new(|| Crc::<u32, Table<16>>::new(&CRC_32_ISCSI));

/// `x^209 + x^144 + x^54 + x^39 + x^14 + 1` is a multiple of the CRC's polynomial, and stays one with any power of
/// two bytes for `x`. So a byte may be cleared by XORing it into those that lie these many such steps further on.
const DISTANCES: [usize; 5] = [209 - 144, 209 - 54, 209 - 39, 209 - 14, 209];
const SPAN: usize = 209;
/// No longer than the least distance, so that a block's bytes do not depend on one another.
const BLOCK: usize = 64;

#[inline(never)]
pub fn masked_crc(bytes: &[u8]) -> u32 {
    // Longer steps keep loads clear of the latest stores, but leave a longer remainder.
    let crc = match bytes.len() {
        ..1024 => by_table(!0, bytes),
        1024..16384 => by_folding::<2, 4608>(bytes),
        _ => by_folding::<8, 9984>(bytes),
    };
    (!crc).rotate_right(15).wrapping_add(0xa282_ead8)
}

/// The `crc` crate takes its last fifteen bytes one at a time, which is most of a small record.
fn by_table(mut crc: u32, bytes: &[u8]) -> u32 {
    let table = CRC32C.table();
    let (blocks, mut rest) = bytes.as_chunks::<16>();
    crc = blocks.iter().fold(crc, |crc, block| step(table, crc, block));
    if let Some((block, after)) = rest.split_first_chunk::<8>() {
        (crc, rest) = (step(table, crc, block), after);
    }
    if let Some((block, after)) = rest.split_first_chunk::<4>() {
        (crc, rest) = (step(table, crc, block), after);
    }
    rest.iter().fold(crc, |crc, byte| crc >> 8 ^ table[0][usize::from(crc as u8 ^ byte)])
}

#[inline(always)]
fn step<const N: usize>(table: &[[u32; 256]; 16], crc: u32, block: &[u8; N]) -> u32 {
    let look_up = |at: usize, byte: u8| table[N - 1 - at][usize::from(byte)];
    let later = (4..N).fold(0, |sum, at| sum ^ look_up(at, block[at]));
    let first = (crc ^ u32::from_le_bytes([block[0], block[1], block[2], block[3]])).to_le_bytes();
    (0..4).fold(later, |sum, at| sum ^ look_up(at, first[at]))
}

#[inline(never)]
fn by_folding<const STEP: usize, const ROOM: usize>(bytes: &[u8]) -> u32 {
    let history = SPAN * STEP;
    let (lead, blocks) = bytes.as_rchunks();
    let (folded, tail) = blocks.split_at(blocks.len() - history.div_ceil(BLOCK));
    // The bytes as they stood when they were cleared: the last `history` of them, and then room for more.
    let mut cleared = [0; ROOM];
    // Only the longest distance reaches the data from here, which carries the CRC so far into it.
    cleared[..4].copy_from_slice(&by_table(!0, lead).to_le_bytes());
    for run in folded.chunks((ROOM - history) / BLOCK) {
        for (index, block) in run.iter().enumerate() {
            let place = &mut cleared[index * BLOCK..][..history + BLOCK];
            let sum = with_earlier::<STEP>(*block, place);
            place[history..].copy_from_slice(&sum);
        }
        cleared.copy_within(run.len() * BLOCK..run.len() * BLOCK + history, 0);
    }
    // The tail receives, but is not cleared in its turn.
    cleared[history..][..history + BLOCK].fill(0);
    let remainder =
        tail.iter().enumerate().map(|(index, block)| with_earlier::<STEP>(*block, &cleared[index * BLOCK..]));
    remainder.fold(0, |crc, block| by_table(crc, &block))
}

/// XORs into `block` what the bytes that end `SPAN` steps into `earlier` send to it.
#[inline(always)]
fn with_earlier<const STEP: usize>(mut block: [u8; BLOCK], earlier: &[u8]) -> [u8; BLOCK] {
    for distance in DISTANCES {
        let sent = &earlier[(SPAN - distance) * STEP..][..BLOCK];
        block.iter_mut().zip(sent).for_each(|(byte, sent)| *byte ^= sent);
    }
    block
}
