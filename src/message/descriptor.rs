//! The schema as data, for code that picks a type at run time.
//!
//! Types refer to each other by index. The built-in ones come first, and [`register`] adds those of loaded schemas.

use std::cell::RefCell;
use std::ops::Range;

use super::buffer::{BufferReader, BufferWriter};
use super::{Schema, TYPES, merge};
use crate::error;
use crate::error::Result;
use crate::protobuf::cursor::{DELIMITED, FIXED32, FIXED64, GROUP_START, VARINT};

pub struct MessageType {
    /// The full name.
    pub name: &'static str,
    /// They are in number order.
    pub fields: &'static [Field],
    pub decode: fn(&Self, &[u8], &mut BufferWriter) -> Result<()>,
    /// Returns `None` if the buffer is broken, or memory runs out.
    pub encode: fn(&Self, &mut BufferReader, &mut Vec<u8>) -> Option<()>,
}

pub struct Field {
    pub number: u32,
    /// The name of the property in JavaScript.
    pub name: &'static str,
    /// A map is a repeated field too.
    pub is_repeated: bool,
    pub kind: Kind,
}

#[derive(Clone, Copy)]
pub enum Kind {
    Number(Number),
    /// An enum, with the numbers that have names.
    Enum(&'static [i32]),
    String,
    /// A proto2 string, which need not be valid UTF-8. One that is not is treated as bytes.
    StringOrBytes,
    Bytes,
    /// A message, with the index of its type.
    Message(usize),
    /// A message between two tags, which only proto2 has.
    Group(usize),
    /// An entry of a map, with its key and its value. They have no names, since a path shows an entry as `["key"]`.
    Map(&'static [Field; 2]),
}

/// The kinds of number that differ in their encoding or in the memory that they take in JavaScript.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Number {
    Bool,
    Int32,
    Uint32,
    Sint32,
    /// Also `uint64`.
    Int64,
    Sint64,
    /// Also `sfixed32` and `float`.
    Fixed32,
    /// Also `sfixed64`.
    Fixed64,
    Double,
}

impl Number {
    #[inline]
    pub fn wire_type(self) -> u32 {
        match self {
            Self::Fixed32 => FIXED32,
            Self::Fixed64 | Self::Double => FIXED64,
            _ => VARINT,
        }
    }

    pub fn is_bigint(self) -> bool {
        matches!(self, Self::Int64 | Self::Sint64 | Self::Fixed64)
    }
}

impl Kind {
    /// The wire type of one value that is not packed.
    #[inline]
    pub fn wire_type(self) -> u32 {
        match self {
            Self::Number(number) => number.wire_type(),
            Self::Enum(_) => VARINT,
            Self::Group(_) => GROUP_START,
            Self::String | Self::StringOrBytes | Self::Bytes | Self::Message(_) | Self::Map(_) => DELIMITED,
        }
    }

    #[inline]
    pub fn can_be_packed(self) -> bool {
        matches!(self, Self::Number(_) | Self::Enum(_))
    }
}

thread_local! {
    /// The types after the built-in ones. A schema that is unregistered leaves a gap, which a later one can fill.
    static REGISTERED: RefCell<Vec<Option<&'static MessageType>>> = const { RefCell::new(Vec::new()) };
}

/// Returns the first of `count` consecutive indexes that no type has.
pub fn free_indexes(count: usize) -> usize {
    REGISTERED.with_borrow(|registered| {
        let mut start = 0;
        for (position, slot) in registered.iter().enumerate() {
            if position - start == count {
                break;
            }
            if slot.is_some() {
                start = position + 1;
            }
        }
        TYPES.len() + start
    })
}

pub fn register(first_index: usize, types: &'static [MessageType]) {
    let start = first_index - TYPES.len();
    REGISTERED.with_borrow_mut(|registered| {
        registered.resize(registered.len().max(start + types.len()), None);
        registered[start..].iter_mut().zip(types).for_each(|(slot, message_type)| *slot = Some(message_type));
    });
}

pub fn unregister(indexes: Range<usize>) {
    REGISTERED.with_borrow_mut(|registered| indexes.for_each(|index| registered[index - TYPES.len()] = None));
}

#[inline]
pub fn type_at(index: usize) -> &'static MessageType {
    let loaded = || REGISTERED.with_borrow(|registered| registered[index - TYPES.len()]);
    TYPES.get(index).or_else(loaded).expect("the type is registered")
}

impl MessageType {
    pub(super) const fn of<M: Schema>(name: &'static str, fields: &'static [Field]) -> Self {
        Self {
            name,
            fields,
            decode: |_, bytes, buffer| {
                let mut message = M::default();
                merge(&mut message, bytes).map(|()| message.write(buffer))
            },
            encode: |_, buffer, bytes| {
                let mut message = M::default();
                message.read(buffer)?;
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
        (self.decode)(self, bytes, buffer)?;
        buffer.check()
    }

    /// Encodes the message on `buffer`, and adds it to `bytes`.
    pub fn buffer_to_bytes(&self, buffer: &[u8], bytes: &mut Vec<u8>) -> Result<()> {
        let unreadable = || error!(Limit, "the message is nested too deep, or too large for WebAssembly's memory");
        (self.encode)(self, &mut BufferReader::new(buffer), bytes).ok_or_else(unreadable)
    }
}

#[inline(never)]
fn reserve(bytes: &mut Vec<u8>, length: usize) -> Option<()> {
    bytes.try_reserve_exact(length).ok()
}
