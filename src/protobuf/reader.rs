//! Reads protobuf's wire format in place, for the loops that cannot afford to allocate for each record.

use prost::encoding::decode_varint;

use crate::error::Result;
use crate::{bail, error};

/// How many levels of messages or groups may lie below the root, as in Google's parser.
pub const MAX_DEPTH: u32 = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Payload<'a> {
    Varint(u64),
    Fixed64(&'a [u8]),
    Bytes(&'a [u8]),
    /// A group, whose content is skipped: no message here declares one.
    Group,
    Fixed32(&'a [u8]),
}

/// The unread part of one message.
#[derive(Clone, Copy)]
pub struct Fields<'a>(pub &'a [u8]);

impl<'a> Fields<'a> {
    /// The next field's number and payload.
    #[inline(never)]
    pub fn read(&mut self) -> Result<Option<(u32, Payload<'a>)>> {
        if self.0.is_empty() {
            return Ok(None);
        }
        let (number, wire_type) = self.tag()?;
        Ok(Some((number, self.payload(number, wire_type, 0)?)))
    }

    #[inline(always)]
    pub fn varint(&mut self) -> Result<u64> {
        match self.0 {
            [byte @ ..0x80, rest @ ..] => {
                self.0 = rest;
                Ok(u64::from(*byte))
            }
            _ => self.long_varint(),
        }
    }

    #[inline]
    fn long_varint(&mut self) -> Result<u64> {
        decode_varint(&mut self.0).map_err(|_| error!(Malformed, "a varint does not end"))
    }

    #[inline(always)]
    pub fn take(&mut self, length: u64) -> Result<&'a [u8]> {
        if length > self.0.len() as u64 {
            bail!(Malformed, "a length runs past the end of its message");
        }
        let (taken, rest) = self.0.split_at(length as usize);
        self.0 = rest;
        Ok(taken)
    }

    #[inline(always)]
    fn tag(&mut self) -> Result<(u32, u32)> {
        match u32::try_from(self.varint()?) {
            Ok(tag @ 8..) => Ok((tag >> 3, tag & 7)),
            _ => bail!(Malformed, "a field's number is out of range"),
        }
    }

    #[inline(always)]
    fn payload(&mut self, number: u32, wire_type: u32, depth: u32) -> Result<Payload<'a>> {
        Ok(match wire_type {
            2 => {
                let length = self.varint()?;
                Payload::Bytes(self.take(length)?)
            }
            0 => Payload::Varint(self.varint()?),
            1 => Payload::Fixed64(self.take(8)?),
            5 => Payload::Fixed32(self.take(4)?),
            3 => {
                *self = self.after_group(number, depth + 1)?;
                Payload::Group
            }
            _ => bail!(Malformed, "a field has no valid wire type"),
        })
    }

    #[cold]
    fn after_group(mut self, group: u32, depth: u32) -> Result<Self> {
        if depth > MAX_DEPTH {
            bail!(Limit, "groups are nested more than {MAX_DEPTH} deep");
        }
        loop {
            match self.tag()? {
                (number, 4) if number == group => return Ok(self),
                (number, wire_type) => self.payload(number, wire_type, depth)?,
            };
        }
    }
}
