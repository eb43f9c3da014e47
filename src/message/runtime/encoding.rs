//! `prost::encoding`, with the functions that are replaced. prost's derive fixes their names and signatures.
#![allow(clippy::ptr_arg)]

use prost::bytes::{Buf, BufMut};
pub use prost::encoding::*;

use super::{Merged, Schema, UNKNOWN_FIELDS, append, delimited, keep_unknown, make_room, merge_fields, nested};
use super::{read_tag, read_varint, refusal};
use crate::message::scan::DELIMITED;

/// Up to this many bytes, room for a value a byte wastes little, and saves counting the values.
const SHORT_RUN: usize = 16;

#[inline(always)]
fn put_varint(mut value: u64, buf: &mut impl BufMut) {
    while value >= 0x80 {
        buf.put_u8(value as u8 | 0x80);
        value >>= 7;
    }
    buf.put_u8(value as u8);
}

/// A field's tag and one varint: its value or its length.
#[inline(never)]
fn encode_head(number: u32, wire_type: WireType, varint: u64, buf: &mut impl BufMut) {
    put_varint(u64::from(number << 3 | wire_type as u32), buf);
    put_varint(varint, buf);
}

#[inline]
fn delimited_len(number: u32, length: usize) -> usize {
    key_len(number) + encoded_len_varint(length as u64) + length
}

#[inline(never)]
fn merge_packed<T>(values: &mut Vec<T>, run: &[u8], from_bits: impl Fn(u64) -> T) -> Merged {
    make_room(
        values,
        if run.len() <= SHORT_RUN { run.len() } else { run.iter().filter(|byte| **byte < 0x80).count() },
    )?;
    let (mut bits, mut shift) = (0, 0);
    for byte in run {
        bits |= u64::from(byte & 0x7f) << shift;
        shift += 7;
        if *byte < 0x80 {
            values.push(from_bits(bits));
            (bits, shift) = (0, 0);
        } else if shift >= u64::BITS {
            break;
        }
    }
    if shift == 0 { Ok(()) } else { Err(refusal()) }
}

macro_rules! varints {
    ($($name:ident: $value:ty, $from_bits:expr, $to_bits:expr;)*) => {$(
        pub mod $name {
            pub use prost::encoding::$name::*;

            use super::{Buf, BufMut, DecodeContext, Merged, WireType, delimited, encode_head, encoded_len_varint};
            use super::{make_room, merge_packed, put_varint, read_varint, refusal};

            #[inline(always)]
            pub fn merge(_: WireType, value: &mut $value, buf: &mut impl Buf, _: DecodeContext) -> Merged {
                let mut bytes = buf.chunk();
                *value = $from_bits(read_varint(&mut bytes).ok_or_else(refusal)?);
                buf.advance(buf.remaining() - bytes.len());
                Ok(())
            }

            #[inline(always)]
            pub fn merge_repeated(
                wire_type: WireType,
                values: &mut Vec<$value>,
                buf: &mut impl Buf,
                context: DecodeContext,
            ) -> Merged {
                if wire_type == WireType::LengthDelimited {
                    return delimited(buf, |run| merge_packed(values, run, $from_bits));
                }
                make_room(values, 1)?;
                merge(wire_type, values.push_mut(Default::default()), buf, context)
            }

            pub fn encode(number: u32, value: &$value, buf: &mut impl BufMut) {
                encode_head(number, WireType::Varint, $to_bits(*value), buf);
            }

            #[inline(never)]
            pub fn encode_packed(number: u32, values: &[$value], buf: &mut impl BufMut) {
                if !values.is_empty() {
                    encode_head(number, WireType::LengthDelimited, run_len(values) as u64, buf);
                    values.iter().for_each(|value| put_varint($to_bits(*value), buf));
                }
            }

            pub fn encoded_len_packed(number: u32, values: &[$value]) -> usize {
                if values.is_empty() { 0 } else { super::delimited_len(number, run_len(values)) }
            }

            #[inline(never)]
            fn run_len(values: &[$value]) -> usize {
                values.iter().map(|value| encoded_len_varint($to_bits(*value))).sum()
            }
        }
    )*};
}

varints! {
    bool: core::primitive::bool, |bits| bits != 0, u64::from;
    int32: i32, |bits| bits as i32, |value| value as u64;
    int64: i64, u64::cast_signed, i64::cast_unsigned;
    uint32: u32, |bits| bits as u32, u64::from;
    uint64: u64, u64::from, u64::from;
    sint64: i64, |bits: u64| (bits >> 1) as i64 ^ -((bits & 1) as i64), |value: i64| (value << 1 ^ value >> 63) as u64;
}

pub mod message {
    use super::{Buf, BufMut, DecodeContext, Merged, Schema, WireType};
    use super::{delimited, delimited_len, encode_head, make_room, merge_fields, nested};

    #[inline(always)]
    pub fn merge<M: Schema>(_: WireType, message: &mut M, buf: &mut impl Buf, _: DecodeContext) -> Merged {
        delimited(buf, |payload| nested(|| merge_fields(message, payload)))
    }

    #[inline(always)]
    pub fn merge_repeated<M: Schema>(
        wire_type: WireType,
        messages: &mut Vec<M>,
        buf: &mut impl Buf,
        context: DecodeContext,
    ) -> Merged {
        make_room(messages, 1)?;
        merge(wire_type, messages.push_mut(M::default()), buf, context)
    }

    // These two keep a message's code out of line, where it would be copied into each that holds it.

    #[inline(never)]
    pub fn payload_len<M: Schema>(message: &M) -> usize {
        message.encoded_len()
    }

    #[inline(never)]
    pub fn encode_payload<M: Schema>(message: &M, buf: &mut impl BufMut) {
        message.encode_raw(buf);
    }

    pub fn encode<M: Schema>(number: u32, message: &M, buf: &mut impl BufMut) {
        encode_head(number, WireType::LengthDelimited, payload_len(message) as u64, buf);
        encode_payload(message, buf);
    }

    pub fn encoded_len<M: Schema>(number: u32, message: &M) -> usize {
        delimited_len(number, payload_len(message))
    }

    pub fn encoded_len_repeated<M: Schema>(number: u32, messages: &[M]) -> usize {
        messages.iter().map(|message| encoded_len(number, message)).sum()
    }
}

pub mod string {
    pub use prost::encoding::string::*;

    use super::{Buf, BufMut, DecodeContext, Merged, WireType, append, delimited, refusal};

    #[inline(always)]
    pub fn merge(_: WireType, value: &mut String, buf: &mut impl Buf, _: DecodeContext) -> Merged {
        #[inline(never)]
        fn replace(value: &mut String, payload: &[u8]) -> Merged {
            let mut bytes = Vec::new();
            append(&mut bytes, payload).ok_or_else(refusal)?;
            String::from_utf8(bytes).map(|text| *value = text).map_err(|_| refusal())
        }
        delimited(buf, |payload| replace(value, payload))
    }

    pub fn encode(number: u32, value: &String, buf: &mut impl BufMut) {
        super::bytes::encode(number, value.as_bytes(), buf);
    }
}

pub mod bytes {
    pub use prost::encoding::bytes::*;

    use super::{Buf, BufMut, DecodeContext, Merged, UNKNOWN_FIELDS, WireType};
    use super::{append, delimited, delimited_len, encode_head, make_room, refusal};

    /// With one copy, where prost makes two.
    #[inline(always)]
    pub fn merge(_: WireType, value: &mut Vec<u8>, buf: &mut impl Buf, _: DecodeContext) -> Merged {
        value.clear();
        delimited(buf, |payload| append(value, payload).ok_or_else(refusal))
    }

    #[inline(always)]
    pub fn merge_repeated(
        wire_type: WireType,
        values: &mut Vec<Vec<u8>>,
        buf: &mut impl Buf,
        context: DecodeContext,
    ) -> Merged {
        make_room(values, 1)?;
        merge(wire_type, values.push_mut(Vec::new()), buf, context)
    }

    #[inline(never)]
    pub fn encode(number: u32, value: &[u8], buf: &mut impl BufMut) {
        if number != UNKNOWN_FIELDS {
            encode_head(number, WireType::LengthDelimited, value.len() as u64, buf);
        }
        buf.put_slice(value);
    }

    #[inline]
    pub fn encoded_len(number: u32, value: &Vec<u8>) -> usize {
        if number == UNKNOWN_FIELDS { value.len() } else { delimited_len(number, value.len()) }
    }
}

pub mod btree_map {
    use std::collections::BTreeMap;

    use super::{Buf, BufMut, DELIMITED, DecodeContext, Merged, Schema, WireType};
    use super::{delimited, delimited_len, encode_head, keep_unknown, message, nested, read_tag, string};

    const KEY: u32 = 1;
    const VALUE: u32 = 2;

    /// A later entry replaces an earlier one, and an entry's own unknown fields are dropped.
    pub fn merge<V: Schema, B: Buf>(
        _: impl Fn(WireType, &mut String, &mut B, DecodeContext) -> Merged,
        _: impl Fn(WireType, &mut V, &mut B, DecodeContext) -> Merged,
        map: &mut BTreeMap<String, V>,
        buf: &mut B,
        context: DecodeContext,
    ) -> Merged {
        let (mut key, mut value) = Default::default();
        let mut read_entry = |mut bytes: &[u8]| {
            while !bytes.is_empty() {
                let (field, wire_type, context) = (bytes, WireType::LengthDelimited, context.clone());
                let tag = read_tag(&mut bytes);
                match (tag >> 3, tag & 7) {
                    (KEY, DELIMITED) => string::merge(wire_type, &mut key, &mut bytes, context)?,
                    (VALUE, DELIMITED) => message::merge(wire_type, &mut value, &mut bytes, context)?,
                    _ => bytes = keep_unknown(field, &mut Vec::new())?,
                }
            }
            Ok(())
        };
        delimited(buf, |entry| nested(|| read_entry(entry)))?;
        map.insert(key, value);
        Ok(())
    }

    pub fn encode<V, B: BufMut>(
        encode_key: impl Fn(u32, &String, &mut B),
        key_length: impl Fn(u32, &String) -> usize,
        encode_value: impl Fn(u32, &V, &mut B),
        value_length: impl Fn(u32, &V) -> usize,
        number: u32,
        map: &BTreeMap<String, V>,
        buf: &mut B,
    ) {
        for (key, value) in map {
            let length = key_length(KEY, key) + value_length(VALUE, value);
            encode_head(number, WireType::LengthDelimited, length as u64, buf);
            encode_key(KEY, key, buf);
            encode_value(VALUE, value, buf);
        }
    }

    pub fn encoded_len<V>(
        key_length: impl Fn(u32, &String) -> usize,
        value_length: impl Fn(u32, &V) -> usize,
        number: u32,
        map: &BTreeMap<String, V>,
    ) -> usize {
        let lengths = map.iter().map(|(key, value)| key_length(KEY, key) + value_length(VALUE, value));
        lengths.map(|length| delimited_len(number, length)).sum()
    }
}
