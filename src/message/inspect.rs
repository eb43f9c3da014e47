//! The fields of any message, with no schema.

use std::ops::Range;

use super::scan::{Cursor, DELIMITED, GROUP_START, Tag, VARINT, deeper, placed};
use crate::bail;
use crate::error::{Code, Error, Result};

/// Each becomes several objects in JavaScript, whose heap is small.
pub const MAX_FIELDS: usize = 1_000_000;

pub struct WireField {
    pub number: u32,
    pub wire_type: u32,
    /// 0 for the root's own fields. A field's content follows it, one level down.
    pub depth: u32,
    pub tag: Range<usize>,
    /// A length, if there is one, lies between the tag and this.
    pub payload: Range<usize>,
    pub varint: u64,
    /// The bytes stop, or break, inside this field.
    pub cut: bool,
    pub is_text: bool,
}

/// All that is readable, and what stopped the reading.
pub fn inspect(bytes: &[u8]) -> (Vec<WireField>, Option<Error>) {
    let mut found = Found(Vec::new());
    let problem = found.fields(&mut Cursor::new(bytes), None, 0).err();
    (found.0, problem)
}

fn is_printable(bytes: &[u8]) -> bool {
    let is_unprintable = |character: char| character.is_control() && !matches!(character, '\t' | '\n' | '\r');
    !bytes.is_empty() && str::from_utf8(bytes).is_ok_and(|text| !text.contains(is_unprintable))
}

struct Found(Vec<WireField>);

impl Found {
    /// Reads to the end of the cursor, or of the `group`, and gives the offset after the last field.
    fn fields(&mut self, cursor: &mut Cursor, group: Option<u32>, depth: u32) -> Result<usize> {
        loop {
            let start = cursor.at;
            let tag = match group {
                Some(number) => cursor.tag_in_group(number),
                None if cursor.is_done() => Ok(None),
                None => cursor.tag().map(Some),
            };
            let Some(tag) = tag.map_err(|error| error.at_offset(start as u64))? else { return Ok(start) };
            self.field(cursor, tag, start, depth).map_err(|error| placed(error, start))?;
        }
    }

    fn field(&mut self, cursor: &mut Cursor, tag: Tag, start: usize, depth: u32) -> Result<()> {
        if self.0.len() == MAX_FIELDS {
            bail!(Limit, "only the first {MAX_FIELDS} fields are shown");
        }
        let Tag { number, wire_type } = tag;
        let after_tag = cursor.at;
        let mut field = WireField {
            number,
            wire_type,
            depth,
            tag: start..after_tag,
            payload: 0..0,
            varint: 0,
            cut: false,
            is_text: false,
        };
        match wire_type {
            VARINT => field.varint = cursor.varint()?,
            DELIMITED => return self.delimited(cursor, field),
            GROUP_START => return self.group(cursor, field),
            _ => cursor.skip(tag, depth)?,
        }
        self.0.push(WireField { payload: after_tag..cursor.at, ..field });
        Ok(())
    }

    fn group(&mut self, cursor: &mut Cursor, field: WireField) -> Result<()> {
        let (index, number, depth) = (self.0.len(), field.number, deeper(field.depth)?);
        self.0.push(field);
        let end = self.fields(cursor, Some(number), depth);
        let group = &mut self.0[index];
        group.cut = end.is_err();
        group.payload = group.tag.end..*end.as_ref().unwrap_or(&cursor.end);
        end.map(drop)
    }

    /// Shows the payload's fields too, if it reads as a message: whole, or up to where the input was cut.
    fn delimited(&mut self, cursor: &mut Cursor, field: WireField) -> Result<()> {
        let length = cursor.varint()?;
        let mut to_the_end = *cursor;
        let taken = cursor.take(length);
        let payload = taken.clone().unwrap_or(cursor.at..cursor.end);
        let depth = deeper(field.depth);
        let is_text = is_printable(cursor.within(payload.clone()).rest());
        self.0.push(WireField { payload: payload.clone(), cut: taken.is_err(), is_text, ..field });

        let count = self.0.len();
        let content = if taken.is_ok() { &mut cursor.within(payload) } else { &mut to_the_end };
        let read = depth.and_then(|depth| self.fields(content, None, depth));
        if read.is_err_and(|error| error.code != Code::Truncated) {
            self.0.truncate(count);
        }
        taken.map(drop)
    }
}
