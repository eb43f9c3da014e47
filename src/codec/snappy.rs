//! Decompresses a raw snappy block, which is a sequence of elements: literals, and copies of earlier output.
//!
//! The `snap` crate returns nothing from a damaged block, where this returns the readable part. It also branches on the
//! type of each element, and the processor mispredicts that branch half the time on data such as token ids.
//! `npm run bench -- --only codecs` compares the two.

use std::hint::select_unpredictable;

use crate::protobuf::reader::Fields;
use crate::short_slices;

/// Short elements are copied this many bytes at a time, so a copy may write this far past its end.
const COPY_BYTES: usize = 16;

/// Decompresses as much of `block` as is readable and fits in `output`.
/// Returns the number of bytes written, and whether the whole block was decoded.
pub fn decompress_block(block: &[u8], output: &mut [u8]) -> (usize, bool) {
    let (mut input, mut filled) = (Fields(block), 0);
    if input.varint().is_err() {
        return (0, false);
    }
    loop {
        (input.0, filled) = decode_short_elements(input.0, output, filled);
        if input.0.is_empty() {
            return (filled, true);
        }
        if decode_element(&mut input, output, &mut filled).is_none() {
            return (filled, false);
        }
    }
}

/// The meaning of each tag byte. Separate arrays take fewer instructions to read than bit fields in one word.
struct TagTable {
    /// The element's length, or a value that is too large for the fast loop if that loop cannot decode it.
    length: [u8; 256],
    /// The high bits of the distance. A literal has its length here, so that it passes the checks made on a copy.
    distance_high: [u16; 256],
    /// Selects the low bits of the distance from the two bytes after the tag.
    distance_mask: [u16; 256],
}

static TAGS: TagTable = {
    let (mut table, mut tag) = (TagTable { length: [0; 256], distance_high: [0; 256], distance_mask: [0; 256] }, 0);
    while tag < 256 {
        let size = (tag >> 2) as u8;
        (table.length[tag], table.distance_high[tag], table.distance_mask[tag]) = match tag & 3 {
            0 => (size + 1, size as u16 + 1, 0),
            1 => (4 + (size & 7), (size as u16 >> 3) << 8, 0xff),
            2 => (size + 1, 0, 0xffff),
            _ => (u8::MAX, 0, 0),
        };
        tag += 1;
    }
    table
};

/// The fast loop. It decodes literals and copies without branching on the type, and stops at an element that is long,
/// overlaps its source, or is near the end of a buffer. Returns the remaining input and the new output length.
#[inline(never)]
fn decode_short_elements<'a>(mut input: &'a [u8], output: &mut [u8], mut filled: usize) -> (&'a [u8], usize) {
    let Some(last_start) = output.len().checked_sub(2 * COPY_BYTES) else { return (input, filled) };
    // No tag advances the input by more than 65 bytes, so advancing needs no further bounds check.
    while let Some(ahead) = input.first_chunk::<65>()
        && filled <= last_start
    {
        let tag = usize::from(ahead[0]);
        let (length, is_literal) = (usize::from(TAGS.length[tag]), tag & 3 == 0);
        let distance =
            usize::from(u16::from_le_bytes([ahead[1], ahead[2]]) & TAGS.distance_mask[tag] | TAGS.distance_high[tag]);
        if distance < length || distance > filled {
            break;
        }
        let (literal, copied) = (ahead[1..].first_chunk(), output[filled - distance..].first_chunk());
        let Some::<&[u8; 2 * COPY_BYTES]>(source) = select_unpredictable(is_literal, literal, copied) else { break };
        // A load that spans recent stores has to wait for them, so only the necessary bytes are loaded.
        if length <= COPY_BYTES {
            let half: [u8; COPY_BYTES] = std::array::from_fn(|at| source[at]);
            output[filled..][..COPY_BYTES].copy_from_slice(&half);
        } else if length <= 2 * COPY_BYTES {
            let whole = *source;
            output[filled..][..2 * COPY_BYTES].copy_from_slice(&whole);
        } else {
            break;
        }
        filled += length;
        input = select_unpredictable(is_literal, &input[2..][tag >> 2..], &input[1..][tag & 3..]);
    }
    (input, filled)
}

/// Decodes one element of any kind. Returns `None` if it is truncated, damaged or too long for `output`,
/// after writing as much of it as possible.
#[inline(always)]
fn decode_element(input: &mut Fields, output: &mut [u8], filled: &mut usize) -> Option<()> {
    let mut read_integer =
        |bytes: u64| Some(input.take(bytes).ok()?.iter().rfold(0, |sum, byte| sum << 8 | u64::from(*byte)));
    let (tag, start, space) = (read_integer(1)?, *filled, (output.len() - *filled) as u64);
    let (length, distance) = match (tag & 3, tag >> 2) {
        (0, size) => {
            let length = 1 + if size < 60 { size } else { read_integer(size - 59)? };
            let literal = input.take(length.min(space).min(input.0.len() as u64)).ok()?;
            *filled += literal.len();
            output[start..*filled].copy_from_slice(literal);
            return (literal.len() as u64 == length).then_some(());
        }
        (1, bits) => (4 + (bits & 7), (bits >> 3) << 8 | read_integer(1)?),
        (2, size) => (size + 1, read_integer(2)?),
        (_, size) => (size + 1, read_integer(4)?),
    };
    let mut distance = Some(distance as usize).filter(|distance| (1..=start).contains(distance))?;
    *filled += length.min(space) as usize;
    let mut at = start;
    while at < *filled && at + COPY_BYTES <= output.len() {
        short_slices::copy_within::<COPY_BYTES>(output, at - distance, at);
        at += distance.min(COPY_BYTES);
        // Only the first `distance` bytes of that copy were valid, but the pattern is now twice as long.
        distance += if distance < COPY_BYTES { distance } else { 0 };
    }
    (at..*filled).for_each(|at| output[at] = output[at - distance]);
    (length <= space).then_some(())
}
