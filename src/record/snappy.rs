//! TensorFlow's snappy framing: blocks of a big-endian length and raw snappy, with no magic and no checksum.

use super::unpack::Unpacked;
use crate::error::Result;
use crate::window::Window;
use crate::wire::Fields;
use crate::{bail, error};

const PREFIX_BYTES: usize = 4;
/// The prefix, and the varint that gives the unpacked length.
const PREAMBLE_BYTES: usize = PREFIX_BYTES + 5;
/// At best, three bytes stand for sixty-four.
const MAX_RATIO: u64 = 22;

/// Unpacks the next block. Of a cut or damaged one, it keeps what stands before the damage.
pub fn unpack_block(packed: &mut Window, last: bool, plain: &mut Window, limit: u64) -> Result<Unpacked> {
    if packed.len() < PREAMBLE_BYTES && !last {
        return Ok(Unpacked::Needs(PREAMBLE_BYTES));
    }
    if packed.is_empty() {
        return Ok(Unpacked::End);
    }
    let cut = || error!(Truncated, "the file ends inside a snappy block: its writer was never closed, or it was cut");
    let (prefix, rest) = packed.split_first_chunk().ok_or_else(cut)?;
    let packed_length = u64::from(u32::from_be_bytes(*prefix));
    let block = &rest[..packed_length.min(rest.len() as u64) as usize];
    let whole = block.len() as u64 == packed_length;
    let length = match unpacked_length(block, packed_length, limit) {
        Err(_) if !whole && packed.len() < PREAMBLE_BYTES => return Err(cut()),
        length => length?,
    };
    if !whole && !last {
        return Ok(Unpacked::Needs(PREFIX_BYTES + packed_length as usize));
    }
    if whole && snap::raw::Decoder::new().decompress(block, plain.room(length)?).is_ok() {
        plain.commit(length);
        packed.consume(PREFIX_BYTES + packed_length as usize);
        return Ok(Unpacked::Some);
    }
    plain.extend(&salvage(block, length))?;
    Err(if whole { error!(Malformed, "a snappy block is damaged") } else { cut() })
}

/// What a raw block of `packed_length` bytes, of which `block` is the start, claims to unpack to.
pub fn unpacked_length(block: &[u8], packed_length: u64, limit: u64) -> Result<usize> {
    let Ok(length) = Fields(block).varint() else { bail!(Malformed, "a snappy block has no valid length") };
    if length > limit {
        bail!(
            Limit,
            "a snappy block claims {length} bytes, above the limit of {limit}. If that is true, raise `limits`"
        );
    }
    // At worst, six bytes stand for one.
    if length > packed_length * MAX_RATIO || packed_length > (length * 6 + 16).min(i32::MAX as u64) {
        bail!(Malformed, "a snappy block of {packed_length} bytes cannot hold the {length} that it claims");
    }
    Ok(length as usize)
}

/// The first `length` bytes in a framed stream, or as many as its start gives.
pub fn peek(head: &[u8], length: usize) -> Vec<u8> {
    let (mut plain, mut rest) = (Vec::new(), head);
    while let Some((prefix, blocks)) = rest.split_first_chunk().filter(|_| plain.len() < length) {
        let block;
        (block, rest) = blocks.split_at(blocks.len().min(u32::from_be_bytes(*prefix) as usize));
        if block.is_empty() {
            break;
        }
        plain.extend(salvage(block, length));
    }
    plain
}

/// Up to `length` bytes from the readable start of a raw block. The `snap` crate gives all or nothing.
pub fn salvage(block: &[u8], length: usize) -> Vec<u8> {
    let (mut plain, mut input) = (Vec::new(), Fields(block));
    if input.varint().is_ok() {
        while plain.len() < length && salvage_run(&mut input, &mut plain).is_some() {}
    }
    plain.truncate(length);
    plain
}

fn salvage_run(input: &mut Fields, plain: &mut Vec<u8>) -> Option<()> {
    let mut number =
        |bytes: u64| Some(input.take(bytes).ok()?.iter().rfold(0, |sum, byte| sum << 8 | u64::from(*byte)));
    let tag = number(1)?;
    let (length, distance) = match (tag & 3, tag >> 2) {
        (0, size) => {
            let length = 1 + if size < 60 { size } else { number(size - 59)? };
            let literal = input.take(length.min(input.0.len() as u64)).ok()?;
            plain.try_reserve(literal.len()).ok()?;
            plain.extend_from_slice(literal);
            return Some(());
        }
        (1, bits) => (4 + (bits & 7), (bits >> 3) << 8 | number(1)?),
        (2, size) => (size + 1, number(2)?),
        (_, size) => (size + 1, number(4)?),
    };
    let start = plain.len().checked_sub(distance as usize).filter(|_| distance > 0)?;
    plain.try_reserve(length as usize).ok()?;
    (start..start + length as usize).for_each(|from| plain.push(plain[from]));
    Some(())
}
