//! The `prost` that the generated structs use. It re-exports the crate, and wraps the few functions in which prost
//! differs from Google's protobuf:
//!
//! - An unknown field, or a known field with the wrong wire type, is kept byte for byte. prost drops the first and
//!   rejects the second.
//! - A map entry is written with its key and its value even when they are empty.
//! - The deepest allowed message may still hold unknown fields.
//!
//! prost's derive macro fixes the names and signatures in [`encoding`]. The input is always one slice, so
//! `Buf::chunk` is all that remains of it.

use std::cell::Cell;

use prost::bytes::Buf;
use prost::encoding::{DecodeContext, WireType, decode_key, merge_loop};
pub use prost::*;

use super::Schema;
use crate::protobuf::cursor::Cursor;
use crate::protobuf::reader::MAX_DEPTH;

/// The field number of each struct's `unknown`. It is above every valid number, so prost writes that field last.
pub const UNKNOWN_FIELDS: u32 = 1 << 29;

type MergeResult = Result<(), DecodeError>;

thread_local! {
    /// The depth of the message that is being decoded. prost's own count is private.
    static DEPTH: Cell<u32> = const { Cell::new(0) };
}

/// The error needs no text, because [`super::decode`] scans the input again to find the cause and the place.
#[cold]
#[expect(deprecated, reason = "prost has no other way to make its error")]
fn invalid() -> DecodeError {
    DecodeError::new("")
}

/// Passes the next field to prost, or adds it to the message's unknown fields.
#[inline]
pub(super) fn merge_field<M: Schema>(message: &mut M, buf: &mut impl Buf) -> MergeResult {
    let Some((number, wire_type)) = read_known_key(buf, M::accepts_tag, message.unknown_mut())? else { return Ok(()) };
    message.clear_other_oneof_members(number);
    message.merge_field(number, wire_type, buf, DecodeContext::default())
}

/// Reads the next field's key if its tag is accepted. Otherwise moves the whole field to `unknown`.
#[inline]
fn read_known_key(
    buf: &mut impl Buf,
    accepts_tag: impl Fn(u32) -> bool,
    unknown: &mut Vec<u8>,
) -> Result<Option<(u32, WireType)>, DecodeError> {
    let mut rest = buf.chunk();
    let (number, wire_type) = decode_key(&mut rest)?;
    if accepts_tag(number << 3 | wire_type as u32) {
        buf.advance(buf.remaining() - rest.len());
        return Ok(Some((number, wire_type)));
    }
    buf.advance(copy_field(buf.chunk(), unknown)?);
    Ok(None)
}

/// Appends the first field of `bytes` to `unknown`, and returns its length.
#[cold]
fn copy_field(bytes: &[u8], unknown: &mut Vec<u8>) -> Result<usize, DecodeError> {
    let mut cursor = Cursor::new(bytes);
    cursor.tag().and_then(|tag| cursor.skip(tag, DEPTH.get())).map_err(|_| invalid())?;
    unknown.extend_from_slice(&bytes[..cursor.offset]);
    Ok(cursor.offset)
}

/// Calls `merge_field` for each field of a nested message or map entry.
#[inline]
fn merge_nested<B: Buf>(buf: &mut B, mut merge_field: impl FnMut(&mut B) -> MergeResult) -> MergeResult {
    let depth = DEPTH.get();
    if depth == MAX_DEPTH {
        return Err(invalid());
    }
    DEPTH.set(depth + 1);
    let result = merge_loop(&mut (), buf, DecodeContext::default(), |(), buf, _| merge_field(buf));
    DEPTH.set(depth);
    result
}

pub mod encoding {
    pub use prost::encoding::*;

    pub mod message {
        use prost::bytes::Buf;
        pub use prost::encoding::message::*;
        use prost::encoding::{DecodeContext, WireType};

        use crate::message::Schema;
        use crate::message::prost_wrapper::{MergeResult, merge_field, merge_nested};

        pub fn merge(_: WireType, message: &mut impl Schema, buf: &mut impl Buf, _: DecodeContext) -> MergeResult {
            merge_nested(buf, |buf| merge_field(message, buf))
        }

        pub fn merge_repeated<M: Schema>(
            wire_type: WireType,
            messages: &mut Vec<M>,
            buf: &mut impl Buf,
            context: DecodeContext,
        ) -> MergeResult {
            merge(wire_type, messages.push_mut(M::default()), buf, context)
        }
    }

    /// The `unknown` field holds whole fields, so it is written without a key and a length of its own.
    pub mod bytes {
        use prost::bytes::{Buf, BufMut};
        pub use prost::encoding::bytes::*;
        use prost::encoding::{DecodeContext, WireType, bytes, decode_varint};

        use crate::message::prost_wrapper::{MergeResult, UNKNOWN_FIELDS, invalid};

        /// prost copies the content twice, which doubles the memory that a large tensor needs.
        pub fn merge(_: WireType, value: &mut Vec<u8>, buf: &mut impl Buf, _: DecodeContext) -> MergeResult {
            let length = usize::try_from(decode_varint(buf)?).map_err(|_| invalid())?;
            *value = buf.chunk().get(..length).ok_or_else(invalid)?.to_vec();
            buf.advance(length);
            Ok(())
        }

        pub fn encode(number: u32, value: &Vec<u8>, buf: &mut impl BufMut) {
            if number == UNKNOWN_FIELDS { buf.put_slice(value) } else { bytes::encode(number, value, buf) }
        }

        pub fn encoded_len(number: u32, value: &Vec<u8>) -> usize {
            if number == UNKNOWN_FIELDS { value.len() } else { bytes::encoded_len(number, value) }
        }
    }

    pub mod btree_map {
        use std::collections::BTreeMap;

        use prost::bytes::{Buf, BufMut};
        use prost::encoding::{DecodeContext, WireType, encode_key, encode_varint, encoded_len_varint, key_len};

        use crate::message::prost_wrapper::{MergeResult, merge_nested, read_known_key};

        const KEY: u32 = 1;
        const VALUE: u32 = 2;

        /// An entry's own unknown fields are dropped, because a map has no place for them.
        pub fn merge<V: Default, B: Buf>(
            merge_key: impl Fn(WireType, &mut String, &mut B, DecodeContext) -> MergeResult,
            merge_value: impl Fn(WireType, &mut V, &mut B, DecodeContext) -> MergeResult,
            map: &mut BTreeMap<String, V>,
            buf: &mut B,
            context: DecodeContext,
        ) -> MergeResult {
            let (mut key, mut value) = Default::default();
            let accepts_tag = |tag: u32| matches!(tag >> 3, KEY | VALUE) && tag & 7 == WireType::LengthDelimited as u32;
            merge_nested(buf, |buf| match read_known_key(buf, accepts_tag, &mut Vec::new())? {
                Some((KEY, wire_type)) => merge_key(wire_type, &mut key, buf, context.clone()),
                Some((_, wire_type)) => merge_value(wire_type, &mut value, buf, context.clone()),
                None => Ok(()),
            })?;
            map.insert(key, value);
            Ok(())
        }

        pub fn encode<V, B: BufMut>(
            write_key: impl Fn(u32, &String, &mut B),
            key_length: impl Fn(u32, &String) -> usize,
            write_value: impl Fn(u32, &V, &mut B),
            value_length: impl Fn(u32, &V) -> usize,
            number: u32,
            map: &BTreeMap<String, V>,
            buf: &mut B,
        ) {
            for (key, value) in map {
                encode_key(number, WireType::LengthDelimited, buf);
                encode_varint((key_length(KEY, key) + value_length(VALUE, value)) as u64, buf);
                write_key(KEY, key, buf);
                write_value(VALUE, value, buf);
            }
        }

        pub fn encoded_len<V>(
            key_length: impl Fn(u32, &String) -> usize,
            value_length: impl Fn(u32, &V) -> usize,
            number: u32,
            map: &BTreeMap<String, V>,
        ) -> usize {
            let lengths = map.iter().map(|(key, value)| key_length(KEY, key) + value_length(VALUE, value));
            lengths.map(|length| key_len(number) + encoded_len_varint(length as u64) + length).sum()
        }
    }
}
