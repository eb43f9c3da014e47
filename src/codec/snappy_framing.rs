//! TensorFlow's snappy framing: blocks of a big-endian length and raw snappy, with no magic and no checksum.

use super::decompress::Progress;
use super::snappy::decompress_block;
use crate::error::{Reason, Result};
use crate::protobuf::reader::Fields;
use crate::window::Window;
use crate::{bail, error};

const PREFIX_BYTES: usize = 4;
/// The prefix, and the varint that gives the uncompressed length.
const PREAMBLE_BYTES: usize = PREFIX_BYTES + 5;
/// At best, three bytes stand for sixty-four.
const MAX_RATIO: u64 = 22;

/// Decompresses the next block. Of a cut or damaged one, it keeps what stands before the damage.
pub fn decompress_next_block(input: &mut Window, last: bool, output: &mut Window, limit: u64) -> Result<Progress> {
    if input.len() < PREAMBLE_BYTES && !last {
        return Ok(Progress::NeedsInput(PREAMBLE_BYTES));
    }
    if input.is_empty() {
        return Ok(Progress::End);
    }
    let cut = || error!(Truncated, "the file ends inside a snappy block: its writer was never closed, or it was cut");
    let (prefix, rest) = input.split_first_chunk().ok_or_else(cut)?;
    let compressed_length = u64::from(u32::from_be_bytes(*prefix));
    let block = &rest[..compressed_length.min(rest.len() as u64) as usize];
    let whole = block.len() as u64 == compressed_length;
    let length = match uncompressed_length(block, compressed_length, limit) {
        Err(_) if !whole && input.len() < PREAMBLE_BYTES => return Err(cut()),
        length => length?,
    };
    if !whole && !last {
        return Ok(Progress::NeedsInput(PREFIX_BYTES + compressed_length as usize));
    }
    // A cut block's claim is not worth more room than its bytes can fill.
    let room = output.room(length.min(block.len().saturating_mul(MAX_RATIO as usize)))?;
    let (filled, valid) = decompress_block(block, room);
    output.commit(filled);
    if whole && valid && filled == length {
        input.consume(PREFIX_BYTES + compressed_length as usize);
        return Ok(Progress::Advanced);
    }
    Err(if whole { error!(Malformed, "a snappy block is damaged") } else { cut() })
}

/// What a raw block of `compressed_length` bytes, of which `block` is the start, claims to decompress to.
pub fn uncompressed_length(block: &[u8], compressed_length: u64, limit: u64) -> Result<usize> {
    let Ok(length) = Fields(block).varint() else { bail!(Malformed, "a snappy block has no valid length") };
    if length > limit {
        let error = error!(Limit, "a snappy block claims {length} bytes, above the limit of {limit}");
        return Err(error.with_reason(Reason::RecordLimit).with_advice("If that is true, raise `limits`"));
    }
    // At worst, six bytes stand for one.
    if length > compressed_length * MAX_RATIO || compressed_length > (length * 6 + 16).min(i32::MAX as u64) {
        bail!(Malformed, "a snappy block of {compressed_length} bytes cannot hold the {length} that it claims");
    }
    Ok(length as usize)
}

/// The first `length` bytes in a framed stream, or as many as its start gives.
pub fn peek(head: &[u8], length: usize) -> Vec<u8> {
    let (mut output, mut rest) = (Vec::new(), head);
    while let Some((prefix, blocks)) = rest.split_first_chunk().filter(|_| output.len() < length) {
        let block;
        (block, rest) = blocks.split_at(blocks.len().min(u32::from_be_bytes(*prefix) as usize));
        if block.is_empty() {
            break;
        }
        let mut start = vec![0; length];
        let (filled, _) = decompress_block(block, &mut start);
        output.extend_from_slice(&start[..filled]);
    }
    output
}
