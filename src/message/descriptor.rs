//! The schema as data, for code that picks a type at run time.

use super::buffer::{BufferReader, BufferWriter};
use super::{Schema, Validator, decode};
use crate::error;
use crate::error::{Code, Error, Reason, Result};

pub struct MessageType {
    /// The full name.
    pub name: &'static str,
    pub fields: &'static [Field],
    pub(super) validate: Validator,
    bytes_to_buffer: fn(&[u8], &mut BufferWriter) -> Result<()>,
    buffer_to_bytes: fn(&mut BufferReader, &mut Vec<u8>) -> Option<()>,
}

pub struct Field {
    pub number: u32,
    /// The name of the property in JavaScript.
    pub name: &'static str,
    pub cardinality: Cardinality,
    /// For a list, the kind of its items. For a map, the kind of its values.
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cardinality {
    Singular,
    Repeated,
    Map,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A number or a bool. `is_64_bit` is set for the integers that become a `bigint`.
    Number {
        wire_type: u8,
        is_64_bit: bool,
    },
    /// An enum, with the numbers that have names.
    Enum(&'static [i32]),
    String,
    Bytes,
    /// A message, with the index of its type in [`super::TYPES`].
    Message(u16),
}

impl MessageType {
    pub(super) const fn of<M: Schema>(name: &'static str, fields: &'static [Field]) -> Self {
        Self {
            name,
            fields,
            validate: |bytes| validate(M::INDEX, bytes),
            bytes_to_buffer: |bytes, buffer| decode::<M>(bytes).map(|mut message| message.write(buffer)),
            buffer_to_bytes: |buffer, bytes| {
                let message: M = buffer.value()?;
                if buffer.is_long() {
                    reserve(bytes, message.encoded_len())?;
                }
                message.encode_raw(bytes);
                Some(())
            },
        }
    }

    /// Decodes `bytes`, and adds the message to `buffer`.
    pub fn bytes_to_buffer(&self, bytes: &[u8], buffer: &mut BufferWriter) -> Result<()> {
        (self.bytes_to_buffer)(bytes, buffer)?;
        buffer.check()
    }

    /// Encodes the message on `buffer`, and adds it to `bytes`.
    pub fn buffer_to_bytes(&self, buffer: &[u8], bytes: &mut Vec<u8>) -> Result<()> {
        let unreadable = || error!(Limit, "the message is nested too deep, or too large for WebAssembly's memory");
        (self.buffer_to_bytes)(&mut BufferReader::new(buffer), bytes).ok_or_else(unreadable)
    }
}

#[inline(never)]
fn reserve(bytes: &mut Vec<u8>, length: usize) -> Option<()> {
    bytes.try_reserve_exact(length).ok()
}

#[inline(never)]
fn validate(index: usize, bytes: &[u8]) -> Result<()> {
    let expected = &super::TYPES[index];
    expected.decoded_size(bytes).map(drop).map_err(|error| {
        // The offset is left out, because the reader of the file reports the offset of the record.
        let restated = match error.code {
            Code::Limit => Error::new(Code::Limit, format_args!("{}", error.cause)).with_reason(Reason::MessageLimit),
            _ => error!(Malformed, "not a {}: {}", expected.name, error.cause).with_reason(Reason::WrongRecordKind),
        };
        restated.in_field(error.field.as_deref().unwrap_or_default())
    })
}
