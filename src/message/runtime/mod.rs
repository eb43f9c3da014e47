//! prost, as the generated structs see it: all of it, but for the functions in which Google's protobuf differs, and
//! the few that WebAssembly runs too slowly.
//!
//! - An unknown field, or a known one with the wrong wire type, is kept byte for byte, tag included.
//! - A map entry is written with its key and value even when they are empty.
//! - Nesting is counted as Google counts it, so that the deepest message may still hold unknown fields.
//! - A varint's bits past the 64th are dropped.
//!
//! Input is always one slice, which is why `Buf::chunk` stands for all that remains. Wire types are checked before a
//! field is reached, and running out of memory is an error.

pub mod encoding;

use std::cell::Cell;

use prost::bytes::Buf;
use prost::encoding::WireType;
pub use prost::*;

use super::Schema;
use super::scan::Cursor;
use crate::protobuf::reader::MAX_DEPTH;

/// The number of each struct's `unknown`. No tag can hold it, and it sorts last.
pub const UNKNOWN_FIELDS: u32 = 1 << 29;

type Merged = Result<(), DecodeError>;

thread_local! {
    /// prost's own count is private to it.
    static DEPTH: Cell<u32> = const { Cell::new(0) };
}

/// It has no words, since [`super::decode`] finds the cause anew.
#[cold]
#[inline(never)]
#[expect(deprecated, reason = "prost has no other way to make its error")]
fn refusal() -> DecodeError {
    DecodeError::new("")
}

#[inline(never)]
pub(super) fn append(to: &mut Vec<u8>, bytes: &[u8]) -> Option<()> {
    make_room(to, bytes.len()).ok().map(|()| to.extend_from_slice(bytes))
}

/// A short new list skips the general code for growing one.
#[inline(always)]
pub(super) fn make_room<T>(items: &mut Vec<T>, count: usize) -> Merged {
    if items.capacity() == 0 && count <= 64 {
        *items = Vec::with_capacity(count.max(4));
        return Ok(());
    }
    items.try_reserve(count).map_err(|_| refusal())
}

#[inline(never)]
pub(super) fn merge_fields<M: Schema>(message: &mut M, mut bytes: &[u8]) -> Merged {
    while !bytes.is_empty() {
        let field = bytes;
        let tag = read_tag(&mut bytes);
        if M::knows(tag) {
            message.clear_rivals(tag >> 3);
            message.merge_field(tag >> 3, known_wire_type(tag), &mut bytes, Default::default())?;
        } else {
            bytes = keep_unknown(field, message.unknown_mut())?;
        }
    }
    Ok(())
}

#[inline(always)]
fn known_wire_type(tag: u32) -> WireType {
    match tag & 7 {
        0 => WireType::Varint,
        1 => WireType::SixtyFourBit,
        2 => WireType::LengthDelimited,
        _ => WireType::ThirtyTwoBit,
    }
}

/// The slow path takes its slice by value, so that the caller's stays in registers.
#[inline(always)]
fn read_varint(bytes: &mut &[u8]) -> Option<u64> {
    #[inline(never)]
    fn long_varint(bytes: &[u8]) -> Option<(u64, &[u8])> {
        let mut value = 0;
        for (index, byte) in bytes.iter().take(10).enumerate() {
            value |= u64::from(byte & 0x7f) << (7 * index);
            if *byte < 0x80 {
                return Some((value, &bytes[index + 1..]));
            }
        }
        None
    }
    let value;
    (value, *bytes) = match *bytes {
        [byte @ ..0x80, rest @ ..] => (u64::from(*byte), rest),
        longer => long_varint(longer)?,
    };
    Some(value)
}

/// A broken tag reads as 0, which no message knows.
#[inline(always)]
fn read_tag(bytes: &mut &[u8]) -> u32 {
    read_varint(bytes).map_or(0, |tag| tag.try_into().unwrap_or(0))
}

/// Moves the first field of `bytes` to `unknown`, and gives the rest.
#[cold]
#[inline(never)]
fn keep_unknown<'a>(bytes: &'a [u8], unknown: &mut Vec<u8>) -> Result<&'a [u8], DecodeError> {
    let mut cursor = Cursor::new(bytes);
    cursor.tag().and_then(|tag| cursor.skip(tag, DEPTH.get())).map_err(|_| refusal())?;
    let (field, rest) = bytes.split_at(cursor.at);
    append(unknown, field).ok_or_else(refusal)?;
    Ok(rest)
}

/// Passes a length-delimited payload to `read`, and moves past it.
#[inline(always)]
fn delimited(buf: &mut impl Buf, read: impl FnOnce(&[u8]) -> Merged) -> Merged {
    let mut bytes = buf.chunk();
    let length = read_varint(&mut bytes).and_then(|length| usize::try_from(length).ok());
    let (payload, rest) = length.and_then(|length| bytes.split_at_checked(length)).ok_or_else(refusal)?;
    read(payload)?;
    buf.advance(buf.remaining() - rest.len());
    Ok(())
}

/// Runs `read` one level down.
#[inline(always)]
fn nested(read: impl FnOnce() -> Merged) -> Merged {
    let depth = DEPTH.get();
    if depth == MAX_DEPTH {
        return Err(refusal());
    }
    DEPTH.set(depth + 1);
    let merged = read();
    DEPTH.set(depth);
    merged
}

/// prost boxes a message that holds itself.
impl<M: Schema> Schema for Box<M> {
    const INDEX: usize = M::INDEX;

    fn knows(tag: u32) -> bool {
        M::knows(tag)
    }

    fn unknown_mut(&mut self) -> &mut Vec<u8> {
        M::unknown_mut(self)
    }

    fn clear_rivals(&mut self, number: u32) {
        M::clear_rivals(self, number);
    }
}
