//! Estimates the memory that decoding a message takes, and refuses a message that would take too much.
//!
//! Two bytes of input can stand for a whole message, which takes a struct in Rust and a dozen objects in JavaScript.
//! prost and the JavaScript engine both abort when memory runs out, so the check is made before anything is built.

use super::descriptor::{Field, Kind, MessageType};
use super::scan::{Occurrence, Value, Visitor, scan};
use crate::error;
use crate::error::{Reason, Result};
use crate::protobuf::cursor::Cursor;

/// The most memory that one call may use for decoded messages.
pub const MAX_DECODED_BYTES: u64 = 1 << 30;

/// An input of at most this length cannot reach the limit, so it need not be measured.
pub const MAX_UNMEASURED_BYTES: usize = 256 << 10;

// Each estimate covers the prost struct, the buffer that is passed to JavaScript, and the JavaScript value.
const NUMBER_BYTES: u64 = 32;
const BIGINT_BYTES: u64 = 80;
const STRING_BYTES: u64 = 96;
const UINT8_ARRAY_BYTES: u64 = 320;
const MESSAGE_BYTES: u64 = 128;
const MAP_ENTRY_BYTES: u64 = 128;
const FIELD_BYTES: u64 = 48;

/// The estimate for the fields that have been visited so far, in bytes.
#[derive(Default)]
pub struct DecodedSize(u64);

impl DecodedSize {
    #[inline]
    fn add(&mut self, bytes: u64) -> Result<()> {
        self.0 += bytes;
        if self.0 > MAX_DECODED_BYTES {
            let error = error!(Limit, "decoding would take more than 1 GiB of memory, which is the limit for one call");
            return Err(error.with_reason(Reason::MessageLimit));
        }
        Ok(())
    }

    fn add_message(&mut self, message_type: &MessageType, bytes: &[u8]) -> Result<()> {
        self.add(empty_message_size(message_type.fields))?;
        scan(message_type, bytes, self as &mut dyn Visitor)
    }
}

impl Visitor for DecodedSize {
    #[inline]
    fn visit(&mut self, &Occurrence { field, value, is_first, .. }: &Occurrence) -> Result<()> {
        // A singular field's default value is already counted with its message.
        let items = u64::from(field.is_some_and(|field| field.is_repeated));
        self.add(match value {
            Value::Numbers { kind, count, .. } if kind.is_bigint() => items * count as u64 * BIGINT_BYTES,
            Value::Numbers { count, .. } => items * count as u64 * NUMBER_BYTES,
            Value::Enum { .. } => items * NUMBER_BYTES,
            // JavaScript may store two bytes for each character.
            Value::String(text) => STRING_BYTES + 2 * text.len() as u64,
            Value::Bytes(bytes) => items * UINT8_ARRAY_BYTES + bytes.len() as u64,
            Value::Message(_) if matches!(field, Some(Field { kind: Kind::Map(_), .. })) => {
                MAP_ENTRY_BYTES + MESSAGE_BYTES
            }
            Value::Message(fields) => empty_message_size(fields),
            Value::Unknown(bytes) => u64::from(is_first) * UINT8_ARRAY_BYTES + bytes.len() as u64,
        })
    }
}

fn empty_message_size(fields: &[Field]) -> u64 {
    let size_of = |field: &Field| match field.kind {
        Kind::Bytes if !field.is_repeated => UINT8_ARRAY_BYTES,
        _ => FIELD_BYTES,
    };
    MESSAGE_BYTES + fields.iter().map(size_of).sum::<u64>()
}

impl MessageType {
    /// Checks that `bytes` are a message of this type within the limit, and returns the estimate for it in bytes.
    pub fn decoded_size(&self, bytes: &[u8]) -> Result<u64> {
        let mut size = DecodedSize::default();
        size.add_message(self, bytes).map(|()| size.0)
    }

    /// Checks that a sequence of length-delimited messages is within the limit as a whole. It stops without an error
    /// at a broken message, which decoding then reports.
    pub fn check_delimited_size(&self, bytes: &[u8]) -> Result<()> {
        let (mut size, mut cursor) = (DecodedSize::default(), Cursor::new(bytes));
        let mut start = 0;
        while cursor.delimited().and_then(|message| size.add_message(self, message.remaining())).is_ok() {
            start = cursor.offset;
        }
        size.add(0).map_err(|error| {
            error.at_offset(start as u64).with_advice("Use `decodeStream` to decode one message at a time")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unmeasured_input_cannot_reach_the_limit() {
        // An empty message in a list, which takes two bytes, is the most that input can expand.
        let largest = crate::message::TYPES.iter().map(|message_type| empty_message_size(message_type.fields)).max();
        assert!(largest.unwrap() * (MAX_UNMEASURED_BYTES as u64 / 2 + 1) < MAX_DECODED_BYTES);
    }
}
