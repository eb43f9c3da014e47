//! prost, as the generated structs see it: all of it, but for the few functions in which Google's protobuf differs.
//!
//! - An unknown field, or a known one with the wrong wire type, is kept byte for byte, tag included.
//! - A map entry is written with its key and value even when they are empty, as TensorFlow's parser needs.
//! - Nesting is counted as Google counts it, so that the deepest message may still hold fields.
//!
//! Input is always one slice, which is why `Buf::chunk` stands for all that remains.

use std::cell::Cell;

pub use prost::*;

use super::Schema;
use super::scan::{Cursor, DELIMITED};
use crate::wire::MAX_DEPTH;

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

pub(super) fn append(to: &mut Vec<u8>, bytes: &[u8]) -> Option<()> {
    to.try_reserve(bytes.len()).ok().map(|()| to.extend_from_slice(bytes))
}

pub(super) fn merge_fields<M: Schema>(message: &mut M, mut bytes: &[u8]) -> Merged {
    while !bytes.is_empty() {
        let field = bytes;
        let tag = read_tag(&mut bytes);
        match encoding::WireType::try_from(u64::from(tag & 7)) {
            Ok(wire_type) if M::knows(tag) => {
                message.clear_rivals(tag >> 3);
                message.merge_field(tag >> 3, wire_type, &mut bytes, Default::default())?
            }
            _ => bytes = keep_unknown(field, message.unknown_mut())?,
        }
    }
    Ok(())
}

/// A broken tag reads as 0, which no message knows.
#[inline(always)]
fn read_tag(bytes: &mut &[u8]) -> u32 {
    #[inline(never)]
    fn long_tag(bytes: &mut &[u8]) -> u32 {
        encoding::decode_varint(bytes).map_or(0, |tag| tag.try_into().unwrap_or(0))
    }
    match bytes {
        [tag @ ..0x80, rest @ ..] => {
            *bytes = rest;
            u32::from(*tag)
        }
        _ => long_tag(bytes),
    }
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
fn delimited(buf: &mut impl bytes::Buf, read: impl FnOnce(&[u8]) -> Merged) -> Merged {
    #[inline(never)]
    fn split(mut bytes: &[u8]) -> Option<(&[u8], usize)> {
        let length = usize::try_from(encoding::decode_varint(&mut bytes).ok()?).ok()?;
        bytes.split_at_checked(length).map(|(payload, rest)| (payload, rest.len()))
    }
    let (payload, rest) = split(buf.chunk()).ok_or_else(refusal)?;
    read(payload)?;
    buf.advance(buf.remaining() - rest);
    Ok(())
}

#[inline(always)]
fn nested(buf: &mut impl bytes::Buf, read: impl FnOnce(&[u8]) -> Merged) -> Merged {
    let depth = DEPTH.get();
    if depth == MAX_DEPTH {
        return Err(refusal());
    }
    DEPTH.set(depth + 1);
    let merged = delimited(buf, read);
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

pub mod encoding {
    pub use prost::encoding::*;

    pub mod message {
        pub use prost::encoding::message::*;

        use super::super::bytes::Buf;
        use super::super::{Merged, Schema, merge_fields, nested, refusal};
        use super::{DecodeContext, WireType};

        #[inline(never)]
        pub fn merge<M: Schema>(_: WireType, message: &mut M, buf: &mut impl Buf, _: DecodeContext) -> Merged {
            nested(buf, |payload| merge_fields(message, payload))
        }

        pub fn merge_repeated<M: Schema>(
            wire_type: WireType,
            messages: &mut Vec<M>,
            buf: &mut impl Buf,
            context: DecodeContext,
        ) -> Merged {
            messages.try_reserve(1).map_err(|_| refusal())?;
            merge(wire_type, messages.push_mut(M::default()), buf, context)
        }
    }

    pub mod bytes {
        pub use prost::encoding::bytes::*;

        use super::super::bytes::{Buf, BufMut};
        use super::super::{Merged, UNKNOWN_FIELDS, append, delimited, refusal};
        use super::{DecodeContext, WireType};

        /// With one copy, where prost makes two.
        #[inline(never)]
        pub fn merge(_: WireType, value: &mut Vec<u8>, buf: &mut impl Buf, _: DecodeContext) -> Merged {
            value.clear();
            delimited(buf, |payload| append(value, payload).ok_or_else(refusal))
        }

        #[inline(never)]
        pub fn encode(number: u32, value: &Vec<u8>, buf: &mut impl BufMut) {
            match number {
                UNKNOWN_FIELDS => buf.put_slice(value),
                _ => prost::encoding::bytes::encode(number, value, buf),
            }
        }

        #[inline]
        pub fn encoded_len(number: u32, value: &Vec<u8>) -> usize {
            match number {
                UNKNOWN_FIELDS => value.len(),
                _ => prost::encoding::bytes::encoded_len(number, value),
            }
        }
    }

    pub mod btree_map {
        use std::collections::BTreeMap;

        use super::super::bytes::{Buf, BufMut};
        use super::super::{DELIMITED, Merged, keep_unknown, nested, read_tag};
        use super::{DecodeContext, WireType, encode_key, encode_varint, encoded_len_varint, key_len};

        const KEY: u32 = 1;
        const VALUE: u32 = 2;

        /// A later entry replaces an earlier one, and an entry's own unknown fields are dropped.
        pub fn merge<V: super::super::Schema, B: Buf>(
            _: impl Fn(WireType, &mut String, &mut B, DecodeContext) -> Merged,
            _: impl Fn(WireType, &mut V, &mut B, DecodeContext) -> Merged,
            map: &mut BTreeMap<String, V>,
            buf: &mut B,
            context: DecodeContext,
        ) -> Merged {
            let (mut key, mut value) = Default::default();
            nested(buf, |mut bytes| {
                while !bytes.is_empty() {
                    let (field, context) = (bytes, context.clone());
                    let tag = read_tag(&mut bytes);
                    match (tag >> 3, tag & 7) {
                        (KEY, DELIMITED) => {
                            super::string::merge(WireType::LengthDelimited, &mut key, &mut bytes, context)?
                        }
                        (VALUE, DELIMITED) => {
                            super::message::merge(WireType::LengthDelimited, &mut value, &mut bytes, context)?
                        }
                        _ => bytes = keep_unknown(field, &mut Vec::new())?,
                    }
                }
                Ok(())
            })?;
            map.insert(key, value);
            Ok(())
        }

        pub fn encode<V, B: BufMut>(
            encode_name: impl Fn(u32, &String, &mut B),
            name_length: impl Fn(u32, &String) -> usize,
            encode_value: impl Fn(u32, &V, &mut B),
            value_length: impl Fn(u32, &V) -> usize,
            number: u32,
            map: &BTreeMap<String, V>,
            buf: &mut B,
        ) {
            for (key, value) in map {
                encode_key(number, WireType::LengthDelimited, buf);
                encode_varint((name_length(KEY, key) + value_length(VALUE, value)) as u64, buf);
                encode_name(KEY, key, buf);
                encode_value(VALUE, value, buf);
            }
        }

        pub fn encoded_len<V>(
            name_length: impl Fn(u32, &String) -> usize,
            value_length: impl Fn(u32, &V) -> usize,
            number: u32,
            map: &BTreeMap<String, V>,
        ) -> usize {
            let lengths = map.iter().map(|(key, value)| name_length(KEY, key) + value_length(VALUE, value));
            lengths.map(|length| key_len(number) + encoded_len_varint(length as u64) + length).sum()
        }
    }
}
