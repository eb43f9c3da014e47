//! Walks a message by its descriptor and builds nothing: to say where bytes are broken, and how well a type fits.

use std::cmp::Reverse;
use std::ops::Range;

use super::TYPES;
use super::descriptor::{Field, Kind, MessageType, Shape};
use crate::error::{Error, Result};
use crate::protobuf::reader::{Fields, MAX_DEPTH};
use crate::{bail, error};

pub const VARINT: u32 = 0;
pub const FIXED64: u32 = 1;
pub const DELIMITED: u32 = 2;
pub const GROUP_START: u32 = 3;
pub const GROUP_END: u32 = 4;
pub const FIXED32: u32 = 5;

#[derive(Clone, Copy)]
pub struct Tag {
    pub number: u32,
    pub wire_type: u32,
}

/// A place in the input, and the end of the message around it. Unlike `wire::Fields`, it knows its offsets.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    input: &'a [u8],
    pub at: usize,
    pub end: usize,
    /// Only the outermost message can have been cut: an inner one has all the bytes that its length claims.
    outermost: bool,
}

impl<'a> Cursor<'a> {
    pub fn new(input: &'a [u8]) -> Self {
        Self { input, at: 0, end: input.len(), outermost: true }
    }

    pub fn within(&self, range: Range<usize>) -> Self {
        Self { input: self.input, at: range.start, end: range.end, outermost: false }
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.input[self.at..self.end]
    }

    pub fn is_done(&self) -> bool {
        self.at == self.end
    }

    pub fn overrun(&self, what: std::fmt::Arguments) -> Error {
        match self.outermost {
            true => error!(Truncated, "the input ends inside {what}"),
            false => error!(Malformed, "the enclosing field ends inside {what}"),
        }
    }

    pub fn varint(&mut self) -> Result<u64> {
        let mut rest = Fields(self.rest());
        match rest.varint() {
            Ok(value) => {
                self.at = self.end - rest.0.len();
                Ok(value)
            }
            Err(_) if self.rest().len() < 10 => Err(self.overrun(format_args!("a varint"))),
            Err(_) => bail!(Malformed, "a varint is longer than ten bytes"),
        }
    }

    pub fn tag(&mut self) -> Result<Tag> {
        let tag = self.varint()?;
        match (tag >> 3, tag as u32 & 7) {
            (number @ (0 | 0x2000_0000..), _) => bail!(Malformed, "{number} is not a valid field number"),
            (_, wire_type @ 6..) => bail!(Malformed, "{wire_type} is not a valid wire type"),
            (number, wire_type) => Ok(Tag { number: number as u32, wire_type }),
        }
    }

    pub fn take(&mut self, length: u64) -> Result<Range<usize>> {
        let remaining = self.end - self.at;
        if length > remaining as u64 {
            return Err(self.overrun(format_args!("a value of {length} bytes, after {remaining}")));
        }
        self.at += length as usize;
        Ok(self.at - length as usize..self.at)
    }

    pub fn delimited(&mut self) -> Result<Range<usize>> {
        let length = self.varint()?;
        self.take(length)
    }

    /// Moves past the value behind `tag`, in a message that lies `depth` levels below the root.
    pub fn skip(&mut self, tag: Tag, depth: u32) -> Result<()> {
        match tag.wire_type {
            VARINT => self.varint().map(drop),
            FIXED64 => self.take(8).map(drop),
            DELIMITED => self.delimited().map(drop),
            FIXED32 => self.take(4).map(drop),
            GROUP_START => {
                let depth = deeper(depth)?;
                while let Some(inner) = self.tag_in_group(tag.number)? {
                    self.skip(inner, depth)?;
                }
                Ok(())
            }
            _ => bail!(Malformed, "group {} ends, but is not open", tag.number),
        }
    }

    /// The next tag, or `None` after the one that ends the group.
    pub fn tag_in_group(&mut self, group: u32) -> Result<Option<Tag>> {
        if self.is_done() {
            return Err(self.overrun(format_args!("group {group}")));
        }
        Ok(Some(self.tag()?).filter(|tag| (tag.number, tag.wire_type) != (group, GROUP_END)))
    }
}

/// Gives an error the offset of a field, unless one further in has done so.
pub fn placed(error: Error, offset: usize) -> Error {
    if error.offset.is_some() { error } else { error.at_offset(offset as u64) }
}

pub fn deeper(depth: u32) -> Result<u32> {
    if depth >= MAX_DEPTH {
        bail!(Limit, "messages are nested more than {MAX_DEPTH} deep");
    }
    Ok(depth + 1)
}

/// How well a type explains some bytes.
#[derive(Default)]
pub struct Fit {
    unknown_bytes: usize,
    nested_messages: usize,
}

/// Accepts exactly what [`super::decode`] does. An error's offset is that of the broken field's tag.
pub fn scan(root: &MessageType, bytes: &[u8]) -> Result<Fit> {
    let mut fit = Fit::default();
    fit.message(root.fields, Cursor::new(bytes), 0)?;
    Ok(fit)
}

pub struct Guess {
    /// A place in [`TYPES`].
    pub index: usize,
    pub unknown_bytes: usize,
}

/// The types as which `bytes` parse: first those that leave least unexplained, then those that read most messages.
pub fn guess_types(bytes: &[u8]) -> Vec<Guess> {
    let mut ranks = Vec::new();
    for (index, candidate) in TYPES.iter().enumerate() {
        if let Ok(fit) = scan(candidate, bytes) {
            let rank = (fit.unknown_bytes, Reverse(fit.nested_messages), index);
            ranks.insert(ranks.partition_point(|other| *other < rank), rank);
        }
    }
    ranks.iter().map(|&(unknown_bytes, _, index)| Guess { index, unknown_bytes }).collect()
}

impl MessageType {
    /// Checks that `bytes` are what decoding could have set aside in a message `depth` levels below the root.
    pub fn check_unknown(&self, bytes: &[u8], depth: u32) -> Result<()> {
        let mut cursor = Cursor::new(bytes);
        while !cursor.is_done() {
            let tag = cursor.tag()?;
            if let Some(field) = self.fields.iter().find(|field| field.accepts(tag)) {
                bail!(InvalidArgument, "field {} is known, and must be given as {}", tag.number, field.name);
            }
            cursor.skip(tag, depth)?;
        }
        Ok(())
    }
}

impl Fit {
    fn message(&mut self, fields: &[Field], whole: Cursor, depth: u32) -> Result<()> {
        let mut cursor = whole;
        while !cursor.is_done() {
            let start = cursor.at;
            let placed = |error| placed(error, start);
            let tag = cursor.tag().map_err(placed)?;
            match fields.iter().find(|field| field.accepts(tag)) {
                Some(field) => self.field(field, tag, &mut cursor, depth).map_err(|error| {
                    placed(error)
                        .in_field(&field.path_step(whole.within(whole.at..start), cursor.within(start..whole.end)))
                })?,
                None => {
                    cursor.skip(tag, depth).map_err(placed)?;
                    self.unknown_bytes += cursor.at - start;
                }
            }
        }
        Ok(())
    }

    fn field(&mut self, field: &Field, tag: Tag, cursor: &mut Cursor, depth: u32) -> Result<()> {
        if tag.wire_type != DELIMITED {
            return cursor.skip(tag, depth);
        }
        let range = cursor.delimited()?;
        let mut payload = cursor.within(range);
        match field.kind {
            kind if field.shape == Shape::Map => {
                self.nested_messages += 1;
                let part = |number, kind| Field { number, name: "", shape: Shape::Single, kind };
                self.message(&[part(1, Kind::String), part(2, kind)], payload, deeper(depth)?)?;
            }
            Kind::Message(index) => {
                self.nested_messages += 1;
                self.message(TYPES[usize::from(index)].fields, payload, deeper(depth)?)?;
            }
            Kind::Number(wire_type) => {
                while !payload.is_done() {
                    payload.skip(Tag { wire_type: wire_type.into(), ..tag }, depth)?;
                }
            }
            Kind::String if str::from_utf8(payload.rest()).is_err() => bail!(Malformed, "a string is not valid UTF-8"),
            Kind::String | Kind::Bytes => {}
        }
        Ok(())
    }
}

impl Field {
    fn accepts(&self, tag: Tag) -> bool {
        tag.number == self.number
            && match self.kind {
                Kind::Number(own) => {
                    tag.wire_type == u32::from(own) || (tag.wire_type == DELIMITED && self.shape == Shape::List)
                }
                _ => tag.wire_type == DELIMITED,
            }
    }

    /// The field's name, with the index or key of the item that starts `item`, given the sound fields `before` it.
    fn path_step(&self, mut before: Cursor, mut item: Cursor) -> String {
        let name = self.name;
        match (self.shape, self.kind) {
            (Shape::Single, _) | (Shape::List, Kind::Number(_)) => name.to_owned(),
            (Shape::List, _) => {
                let tags = std::iter::from_fn(|| before.tag().ok().filter(|tag| before.skip(*tag, 0).is_ok()));
                format!("{name}[{}]", tags.filter(|tag| self.accepts(*tag)).count())
            }
            (Shape::Map, _) => match item.map_key() {
                Some(key) => format!("{name}[\"{key}\"]"),
                None => name.to_owned(),
            },
        }
    }
}

impl<'a> Cursor<'a> {
    /// The key of the map entry that starts here, if it comes first and is safe to print.
    fn map_key(&mut self) -> Option<&'a str> {
        let entry = self.tag().and_then(|_| self.delimited()).ok()?;
        let mut entry = self.within(entry);
        entry.tag().ok().filter(|tag| (tag.number, tag.wire_type) == (1, DELIMITED))?;
        let key = str::from_utf8(self.within(entry.delimited().ok()?).rest()).ok()?;
        (key.len() <= 100 && !key.contains(char::is_control)).then_some(key)
    }
}
