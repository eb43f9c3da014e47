//! Reads protobuf's wire format and keeps track of offsets, for code that must say where a message is broken.
//!
//! It accepts exactly the encodings that prost decodes. The `#[inline]` hints let `crates/schema` compile it for speed,
//! while this crate is compiled for size there. [`super::reader::Fields`] is faster, but has no offsets.

use std::fmt;
use std::ops::Range;

use prost::encoding::decode_varint;

use super::reader::MAX_DEPTH;
use crate::error::{Error, Result};
use crate::{bail, error};

// The wire types.
pub const VARINT: u32 = 0;
pub const FIXED64: u32 = 1;
pub const DELIMITED: u32 = 2;
pub const GROUP_START: u32 = 3;
pub const GROUP_END: u32 = 4;
pub const FIXED32: u32 = 5;

const MAX_VARINT_BYTES: usize = 10;

#[derive(Clone, Copy)]
pub struct Tag {
    pub number: u32,
    pub wire_type: u32,
}

/// A position in the input, and the end of the message that is being read.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    input: &'a [u8],
    pub offset: usize,
    pub end: usize,
    /// Only the outermost message can be truncated, because an inner one has all the bytes that its length claims.
    is_outermost: bool,
}

impl<'a> Cursor<'a> {
    pub fn new(input: &'a [u8]) -> Self {
        Self { input, offset: 0, end: input.len(), is_outermost: true }
    }

    /// Returns a cursor for the content of a field.
    #[inline]
    pub fn within(&self, range: Range<usize>) -> Self {
        Self { input: self.input, offset: range.start, end: range.end, is_outermost: false }
    }

    #[inline]
    pub fn remaining(&self) -> &'a [u8] {
        &self.input[self.offset..self.end]
    }

    /// The bytes from `start` up to the current offset.
    pub fn since(&self, start: usize) -> &'a [u8] {
        &self.input[start..self.offset]
    }

    #[inline]
    pub fn is_at_end(&self) -> bool {
        self.offset == self.end
    }

    fn unexpected_end(&self, inside: fmt::Arguments) -> Error {
        match self.is_outermost {
            true => error!(Truncated, "the input ends inside {inside}"),
            false => error!(Malformed, "the enclosing field ends inside {inside}"),
        }
    }

    #[inline]
    pub fn varint(&mut self) -> Result<u64> {
        match self.remaining() {
            [byte @ ..0x80, ..] => {
                self.offset += 1;
                Ok(u64::from(*byte))
            }
            _ => self.long_varint(),
        }
    }

    fn long_varint(&mut self) -> Result<u64> {
        let mut rest = self.remaining();
        let Ok(value) = decode_varint(&mut rest) else {
            return Err(match self.remaining().len() < MAX_VARINT_BYTES {
                true => self.unexpected_end(format_args!("a varint")),
                false => error!(Malformed, "a varint has more than 64 bits"),
            });
        };
        self.offset = self.end - rest.len();
        Ok(value)
    }

    #[inline]
    pub fn tag(&mut self) -> Result<Tag> {
        let tag = self.varint()?;
        match (tag >> 3, tag as u32 & 7) {
            (number @ (0 | 0x2000_0000..), _) => bail!(Malformed, "{number} is not a valid field number"),
            (_, wire_type @ 6..) => bail!(Malformed, "{wire_type} is not a valid wire type"),
            (number, wire_type) => Ok(Tag { number: number as u32, wire_type }),
        }
    }

    /// Moves past `length` bytes, and returns their range.
    #[inline]
    pub fn take(&mut self, length: u64) -> Result<Range<usize>> {
        let (start, remaining) = (self.offset, self.end - self.offset);
        if length > remaining as u64 {
            return Err(self.unexpected_end(format_args!("a value of {length} bytes, after {remaining}")));
        }
        self.offset += length as usize;
        Ok(start..self.offset)
    }

    /// Moves past a length-delimited value, and returns a cursor for its content.
    #[inline]
    pub fn delimited(&mut self) -> Result<Self> {
        let length = self.varint()?;
        self.take(length).map(|range| self.within(range))
    }

    /// Moves past the value that follows `tag`, in a message that is `depth` levels below the root.
    pub fn skip(&mut self, tag: Tag, depth: u32) -> Result<()> {
        match tag.wire_type {
            VARINT => self.varint().map(drop),
            FIXED64 => self.take(8).map(drop),
            DELIMITED => self.delimited().map(drop),
            FIXED32 => self.take(4).map(drop),
            GROUP_START => {
                let depth = nested_depth(depth)?;
                while let Some(inner) = self.next_tag(Some(tag.number))? {
                    self.skip(inner, depth)?;
                }
                Ok(())
            }
            _ => bail!(Malformed, "group {} ends, but is not open", tag.number),
        }
    }

    /// Returns `None` at the end of the message, or after the tag that ends the `group` with that field number.
    #[inline]
    pub fn next_tag(&mut self, group: Option<u32>) -> Result<Option<Tag>> {
        if self.is_at_end() {
            return group.map_or(Ok(None), |group| Err(self.unexpected_end(format_args!("group {group}"))));
        }
        Ok(Some(self.tag()?).filter(|tag| (Some(tag.number), tag.wire_type) != (group, GROUP_END)))
    }

    /// Checks that the rest is a packed run of numbers with this wire type, and counts them.
    #[inline]
    pub fn count_numbers(mut self, wire_type: u32) -> Result<usize> {
        let (mut count, rest) = (0, self.remaining());
        if wire_type == VARINT {
            // A varint of up to nine bytes is always valid.
            let mut length = 0;
            for byte in rest {
                length += 1;
                if length == MAX_VARINT_BYTES {
                    break;
                }
                if *byte < 0x80 {
                    (count, self.offset, length) = (count + 1, self.offset + length, 0);
                }
            }
        } else {
            let width = if wire_type == FIXED32 { 4 } else { 8 };
            count = rest.len() / width;
            self.offset += count * width;
        }
        while !self.is_at_end() {
            self.skip(Tag { number: 1, wire_type }, 0)?;
            count += 1;
        }
        Ok(count)
    }
}

/// Gives an error the offset of a field, unless it already has that of a field nested inside.
pub fn with_default_offset(error: Error, offset: usize) -> Error {
    if error.offset.is_some() { error } else { error.at_offset(offset as u64) }
}

/// Returns the depth of a message or group that is nested in one at `depth`, or an error if that is too deep.
pub fn nested_depth(depth: u32) -> Result<u32> {
    if depth >= MAX_DEPTH {
        bail!(Limit, "messages are nested more than {MAX_DEPTH} deep");
    }
    Ok(depth + 1)
}
