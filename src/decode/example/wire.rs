//! Parses the parts of `Example` and `SequenceExample` in place, following protobuf's rules for repeated fields.

use crate::error::{Error, Result};
use crate::protobuf::reader::{Fields, Payload};
use crate::tensor::{DType, Items};
use crate::{bail, error};

/// The dtypes of `bytes_list`, `float_list` and `int64_list`. A kind is an index into this.
pub const KINDS: [DType; 3] = [DType::STRING, DType::FLOAT32, DType::INT64];

/// What to do with a field that the message does not define.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UnknownFields {
    Skip,
    Reject,
}

impl UnknownFields {
    #[inline(always)]
    pub fn handle(self) -> Result<()> {
        if self == Self::Reject { Err(unknown_field()) } else { Ok(()) }
    }

    /// The next of a message's length-delimited fields that are numbered up to `last`.
    #[inline(never)]
    pub fn next<'a>(self, fields: &mut Fields<'a>, last: u32) -> Result<Option<(u32, &'a [u8])>> {
        loop {
            match fields.read()? {
                None => return Ok(None),
                Some((number, Payload::Bytes(bytes))) if number <= last => return Ok(Some((number, bytes))),
                Some(_) => self.handle()?,
            }
        }
    }

    /// The key of a map's entry.
    pub fn key(self, entry: &[u8]) -> Result<&[u8]> {
        let (mut fields, mut key) = (Fields(entry), &entry[..0]);
        while let Some((number, bytes)) = self.next(&mut fields, 2)? {
            if number == 1 {
                key = bytes;
            }
        }
        Ok(key)
    }
}

fn unknown_field() -> Error {
    error!(Malformed, "it has a field that this kind of record does not")
}

pub fn name_of(key: &[u8]) -> Result<&str> {
    str::from_utf8(key).map_err(|_| error!(Malformed, "the name of a feature is not UTF-8"))
}

/// Appends one `Feature` to the items of its kind.
#[derive(Default)]
pub struct FeatureBuilder {
    pub kind: Option<usize>,
    /// How many bytes and strings those items had before.
    start: (usize, usize),
}

impl FeatureBuilder {
    /// A list of the same kind adds to the feature, and one of another kind replaces it.
    #[inline(never)]
    pub fn merge(&mut self, feature: &[u8], items: &mut [Items; 3], unknown: UnknownFields) -> Result<()> {
        let mut fields = Fields(feature);
        while let Some((number, list)) = unknown.next(&mut fields, 3)? {
            let kind = number as usize - 1;
            if self.kind != Some(kind) {
                if let Some(replaced) = self.kind {
                    items[replaced].bytes.truncate(self.start.0);
                    items[replaced].ends.truncate(self.start.1);
                }
                *self = Self { kind: Some(kind), start: (items[kind].bytes.len(), items[kind].ends.len()) };
            }
            append_list(kind, list, &mut items[kind], unknown)?;
        }
        Ok(())
    }
}

fn append_list(kind: usize, list: &[u8], items: &mut Items, unknown: UnknownFields) -> Result<()> {
    let mut fields = Fields(list);
    while let Some((number, payload)) = fields.read()? {
        match (number, KINDS[kind], payload) {
            (1, DType::STRING, Payload::Bytes(string)) => items.push_string(string)?,
            (1, DType::FLOAT32, Payload::Bytes(floats) | Payload::Fixed32(floats)) => {
                items.push_bytes(check_packed(floats)?)?
            }
            (1, DType::INT64, Payload::Varint(value)) => items.push_bytes(&value.to_le_bytes())?,
            (1, DType::INT64, Payload::Bytes(packed)) => append_varints(packed, items)?,
            _ => unknown.handle()?,
        }
    }
    Ok(())
}

/// Checks that `floats` holds a whole number of values.
pub fn check_packed(floats: &[u8]) -> Result<&[u8]> {
    if !floats.len().is_multiple_of(4) {
        bail!(Malformed, "a packed list of floats ends inside a value");
    }
    Ok(floats)
}

#[inline(always)]
fn append_varints(packed: &[u8], items: &mut Items) -> Result<()> {
    let (mut value, mut shift) = (0, 0);
    for byte in packed {
        value |= u64::from(byte & 0x7f) << shift;
        if *byte < 0x80 {
            items.push_bytes(&value.to_le_bytes())?;
            (value, shift) = (0, 0);
        } else if shift < 63 {
            shift += 7;
        } else {
            break;
        }
    }
    if shift > 0 {
        bail!(Malformed, "a varint does not end");
    }
    Ok(())
}

/// The content of a short length-delimited field with this tag that `bytes` start with, and what follows it.
#[inline(always)]
pub fn short_field(tag: u8, bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    match bytes {
        [first, length @ ..0x80, rest @ ..] if *first == tag => rest.split_at_checked(usize::from(*length)),
        _ => None,
    }
}

/// The content of a length-delimited field with this tag, if it is all of `bytes` and shorter than 16 KiB.
#[inline(always)]
pub fn sole_field(tag: u8, bytes: &[u8]) -> Option<&[u8]> {
    let (length, content) = match *bytes.strip_prefix(&[tag])? {
        [length @ ..0x80, ref content @ ..] => (usize::from(length), content),
        [low, high @ ..0x80, ref content @ ..] => (usize::from(low & 0x7f) | usize::from(high) << 7, content),
        _ => return None,
    };
    (length == content.len()).then_some(content)
}

/// Appends a short feature of one packed run or one string, as most are. Returns its kind and the new count.
#[inline(always)]
pub fn append_short(feature: &[u8], items: &mut [Items; 3]) -> Result<Option<(usize, usize)>> {
    let [tag, ..] = *feature else { return Ok(None) };
    let Some(values) = sole_field(tag, feature).and_then(|list| sole_field(0x0a, list)) else { return Ok(None) };
    let [strings, floats, integers] = items;
    Ok(Some(match tag {
        0x0a => strings.push_string(values).map(|()| (0, strings.ends.len()))?,
        0x12 if values.len() % 4 == 0 => floats.push_bytes(values).map(|()| (1, floats.bytes.len() / 4))?,
        0x1a => append_varints(values, integers).map(|()| (2, integers.bytes.len() / 8))?,
        _ => return Ok(None),
    }))
}

/// The value of the last `length` of these bytes, if they are exactly one varint. There must be at least eight bytes.
#[inline(always)]
pub fn varint_at_end(bytes: &[u8], length: usize) -> Option<u64> {
    const CONTINUES: u64 = 0x8080_8080_8080_8080;
    let (before, last) = bytes.split_last_chunk::<8>()?;
    let spare_bits = 8 * 8_usize.saturating_sub(length);
    let word = u64::from_le_bytes(*last).checked_shr(spare_bits as u32)?;
    if word & CONTINUES != CONTINUES >> 8 >> spare_bits {
        return None;
    }
    let pairs = word & 0x007f_007f_007f_007f | (word & 0x7f00_7f00_7f00_7f00) >> 1;
    let quads = pairs & 0x0000_3fff_0000_3fff | (pairs & 0x3fff_0000_3fff_0000) >> 2;
    let value = quads & 0x0fff_ffff | quads >> 32 << 28;
    // A hash or a negative number has one or two more bytes.
    match (length, before) {
        (..=8, _) => Some(value),
        (9, &[.., low @ 0x80..=0xff]) => Some(value << 7 | u64::from(low & 0x7f)),
        (10, &[.., low @ 0x80..=0xff, next @ 0x80..=0xff]) => {
            Some(value << 14 | u64::from(next & 0x7f) << 7 | u64::from(low & 0x7f))
        }
        _ => None,
    }
}
