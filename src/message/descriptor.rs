//! The schema as data, for code that picks a type at run time.

use super::runtime::encoding::message::{encode_payload, payload_len};
use super::tape::{TapeReader, TapeWriter};
use super::{Schema, Validator, decode};
use crate::error;
use crate::error::{Code, Error, Result};

pub struct MessageType {
    /// The full name.
    pub name: &'static str,
    pub fields: &'static [Field],
    pub(super) validate: Validator,
    bytes_to_tape: fn(&[u8], &mut TapeWriter) -> Result<()>,
    tape_to_bytes: fn(&mut TapeReader, &mut Vec<u8>) -> Option<()>,
}

pub struct Field {
    pub number: u32,
    /// As JavaScript spells it.
    pub name: &'static str,
    pub shape: Shape,
    /// Of one item, in a list or a map.
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Single,
    List,
    Map,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A number, bool or enum, with its wire type.
    Number(u8),
    String,
    Bytes,
    /// With its place in [`super::TYPES`].
    Message(u16),
}

impl MessageType {
    pub(super) const fn of<M: Schema>(name: &'static str, fields: &'static [Field]) -> Self {
        Self {
            name,
            fields,
            validate: |bytes| validate(M::INDEX, bytes),
            bytes_to_tape: |bytes, tape| decode::<M>(bytes).map(|mut message| message.write(tape)),
            tape_to_bytes: |tape, bytes| {
                let message: M = tape.value()?;
                if tape.is_long() {
                    reserve(bytes, payload_len(&message))?;
                }
                encode_payload(&message, bytes);
                Some(())
            },
        }
    }

    /// Decodes `bytes`, and adds the message to `tape`.
    pub fn bytes_to_tape(&self, bytes: &[u8], tape: &mut TapeWriter) -> Result<()> {
        (self.bytes_to_tape)(bytes, tape)?;
        tape.check()
    }

    /// Encodes the message on `tape`, and adds it to `bytes`.
    pub fn tape_to_bytes(&self, tape: &[u8], bytes: &mut Vec<u8>) -> Result<()> {
        let unreadable = || error!(Limit, "the message is nested too deep, or too large for WebAssembly's memory");
        (self.tape_to_bytes)(&mut TapeReader::new(tape), bytes).ok_or_else(unreadable)
    }
}

#[inline(never)]
fn reserve(bytes: &mut Vec<u8>, length: usize) -> Option<()> {
    bytes.try_reserve_exact(length).ok()
}

#[inline(never)]
fn validate(index: usize, bytes: &[u8]) -> Result<()> {
    let expected = &super::TYPES[index];
    super::scan::scan(expected, bytes).map(drop).map_err(|error| {
        let code = if error.code == Code::Truncated { Code::Malformed } else { error.code };
        Error::new(code, format_args!("not a {}: {}", expected.name, error.cause))
            .in_field(error.field.as_deref().unwrap_or_default())
    })
}
