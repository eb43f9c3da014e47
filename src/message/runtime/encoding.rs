//! `prost::encoding`, with the functions that are replaced. prost's derive fixes their names and signatures.
#![allow(clippy::ptr_arg)]

use prost::bytes::{Buf, BufMut};
pub use prost::encoding::*;

use super::{Merged, Schema, UNKNOWN_FIELDS, append, delimited, keep_unknown, merge_fields, nested};
use super::{read_tag, read_varint, refusal};
use crate::message::scan::DELIMITED;

/// A field's tag and one varint: its value or its length.
#[inline(never)]
fn encode_head(number: u32, wire_type: WireType, varint: u64, buf: &mut impl BufMut) {
    encode_key(number, wire_type, buf);
    encode_varint(varint, buf);
}

#[inline]
fn delimited_len(number: u32, length: usize) -> usize {
    key_len(number) + if length < 0x80 { 1 } else { long_varint_len(length) } + length
}

#[inline(never)]
fn long_varint_len(value: usize) -> usize {
    encoded_len_varint(value as u64)
}

macro_rules! varints {
    ($($name:ident: $value:ty, $from_bits:expr;)*) => {$(
        pub mod $name {
            pub use prost::encoding::$name::*;

            use super::{Buf, BufMut, DecodeContext, Merged, WireType, delimited, read_varint, refusal};

            #[inline(never)]
            pub fn merge(_: WireType, value: &mut $value, buf: &mut impl Buf, _: DecodeContext) -> Merged {
                let mut bytes = buf.chunk();
                *value = $from_bits(read_varint(&mut bytes).ok_or_else(refusal)?);
                buf.advance(buf.remaining() - bytes.len());
                Ok(())
            }

            #[inline(never)]
            pub fn merge_repeated(
                wire_type: WireType,
                values: &mut Vec<$value>,
                buf: &mut impl Buf,
                context: DecodeContext,
            ) -> Merged {
                if wire_type == WireType::Varint {
                    values.try_reserve(1).map_err(|_| refusal())?;
                    return merge(wire_type, values.push_mut(Default::default()), buf, context);
                }
                delimited(buf, |mut bytes| {
                    values.try_reserve(bytes.iter().filter(|byte| **byte < 0x80).count()).map_err(|_| refusal())?;
                    while !bytes.is_empty() {
                        values.push($from_bits(read_varint(&mut bytes).ok_or_else(refusal)?));
                    }
                    Ok(())
                })
            }

            // prost's own, kept out of line: they would be copied for each field.

            #[inline(never)]
            pub fn encode(number: u32, value: &$value, buf: &mut impl BufMut) {
                prost::encoding::$name::encode(number, value, buf);
            }

            #[inline(never)]
            pub fn encode_packed(number: u32, values: &[$value], buf: &mut impl BufMut) {
                prost::encoding::$name::encode_packed(number, values, buf);
            }

            #[inline(never)]
            pub fn encoded_len_packed(number: u32, values: &[$value]) -> usize {
                prost::encoding::$name::encoded_len_packed(number, values)
            }
        }
    )*};
}

varints! {
    bool: core::primitive::bool, |bits| bits != 0;
    int32: i32, |bits| bits as i32;
    int64: i64, u64::cast_signed;
    uint32: u32, |bits| bits as u32;
    uint64: u64, u64::from;
    sint64: i64, |bits: u64| (bits >> 1).cast_signed() ^ -(bits & 1).cast_signed();
}

pub mod message {
    use super::{Buf, BufMut, DecodeContext, Merged, Schema, WireType};
    use super::{delimited_len, encode_head, merge_fields, nested, refusal};

    pub fn merge<M: Schema>(_: WireType, message: &mut M, buf: &mut impl Buf, _: DecodeContext) -> Merged {
        nested(buf, &mut |payload| merge_fields(message, payload))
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

    use super::{Buf, BufMut, DecodeContext, Merged, WireType, delimited, refusal};

    #[inline(never)]
    pub fn merge(_: WireType, value: &mut String, buf: &mut impl Buf, _: DecodeContext) -> Merged {
        delimited(buf, |payload| {
            value.clear();
            value.try_reserve_exact(payload.len()).map_err(|_| refusal())?;
            str::from_utf8(payload).map(|text| value.push_str(text)).map_err(|_| refusal())
        })
    }

    pub fn encode(number: u32, value: &String, buf: &mut impl BufMut) {
        super::bytes::encode(number, value.as_bytes(), buf);
    }
}

pub mod bytes {
    pub use prost::encoding::bytes::*;

    use super::{
        Buf, BufMut, DecodeContext, Merged, UNKNOWN_FIELDS, WireType, append, delimited, encode_head, refusal,
    };

    /// With one copy, where prost makes two.
    #[inline(never)]
    pub fn merge(_: WireType, value: &mut Vec<u8>, buf: &mut impl Buf, _: DecodeContext) -> Merged {
        value.clear();
        delimited(buf, |payload| append(value, payload).ok_or_else(refusal))
    }

    pub fn merge_repeated(
        wire_type: WireType,
        values: &mut Vec<Vec<u8>>,
        buf: &mut impl Buf,
        context: DecodeContext,
    ) -> Merged {
        values.try_reserve(1).map_err(|_| refusal())?;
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
        match number {
            UNKNOWN_FIELDS => value.len(),
            _ => prost::encoding::bytes::encoded_len(number, value),
        }
    }
}

pub mod btree_map {
    use std::collections::BTreeMap;

    use super::{Buf, BufMut, DELIMITED, DecodeContext, Merged, Schema, WireType};
    use super::{delimited_len, encode_head, keep_unknown, message, nested, read_tag, string};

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
        nested(buf, &mut |mut bytes| {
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
        })?;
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
