//! Lists the fields of any message, without a schema.

use std::ops::Range;

use crate::error;
use crate::error::{Code, Error, Reason, Result};
use crate::protobuf::cursor::{Cursor, DELIMITED, GROUP_START, Tag, VARINT, nested_depth, with_default_offset};

/// Each field becomes several objects in JavaScript, whose heap is small.
const MAX_FIELDS: usize = 1_000_000;

/// The most payload that is shown as text. Nested fields can each show the same bytes, so the input does not bound it.
const MAX_TEXT_BYTES: usize = 128 << 20;

#[derive(Default)]
pub struct WireField {
    pub number: u32,
    pub wire_type: u32,
    /// 0 for the fields of the root. A field is followed by the fields inside it, whose depth is one more.
    pub depth: u32,
    pub tag: Range<usize>,
    /// The length of a length-delimited field is between the tag and the payload.
    pub payload: Range<usize>,
    pub varint: u64,
    /// Whether the input ends, or is malformed, inside this field.
    pub is_incomplete: bool,
    pub is_text: bool,
}

/// Returns all the fields that are readable, and the error that stopped the reading, if any.
pub fn inspect(bytes: &[u8]) -> (Vec<WireField>, Option<Error>) {
    let mut inspector = Inspector::default();
    let problem = inspector.read_fields(&mut Cursor::new(bytes), None, 0).err();
    (inspector.fields, problem)
}

fn is_printable(bytes: &[u8]) -> bool {
    let is_unprintable = |character: char| character.is_control() && !matches!(character, '\t' | '\n' | '\r');
    !bytes.is_empty() && str::from_utf8(bytes).is_ok_and(|text| !text.contains(is_unprintable))
}

#[derive(Default)]
struct Inspector {
    fields: Vec<WireField>,
    text_bytes: usize,
}

impl Inspector {
    /// Reads to the end of the cursor or of the `group`, and returns the offset after the last field.
    fn read_fields(&mut self, cursor: &mut Cursor, group: Option<u32>, depth: u32) -> Result<usize> {
        loop {
            let start = cursor.offset;
            let Some(tag) = cursor.next_tag(group).map_err(|error| error.at_offset(start as u64))? else {
                return Ok(start);
            };
            self.read_field(cursor, tag, start, depth).map_err(|error| with_default_offset(error, start))?;
        }
    }

    fn read_field(&mut self, cursor: &mut Cursor, tag: Tag, start: usize, depth: u32) -> Result<()> {
        if self.fields.len() == MAX_FIELDS {
            return Err(error!(Limit, "only the first {MAX_FIELDS} fields are shown").with_reason(Reason::MessageLimit));
        }
        let Tag { number, wire_type } = tag;
        let after_tag = cursor.offset;
        let mut field = WireField { number, wire_type, depth, tag: start..after_tag, ..WireField::default() };
        match wire_type {
            VARINT => field.varint = cursor.varint()?,
            DELIMITED => return self.read_delimited(cursor, field),
            GROUP_START => return self.read_group(cursor, field),
            _ => cursor.skip(tag, depth)?,
        }
        self.fields.push(WireField { payload: after_tag..cursor.offset, ..field });
        Ok(())
    }

    fn read_group(&mut self, cursor: &mut Cursor, field: WireField) -> Result<()> {
        let (index, number, depth) = (self.fields.len(), field.number, nested_depth(field.depth)?);
        self.fields.push(field);
        let end = self.read_fields(cursor, Some(number), depth);
        let group = &mut self.fields[index];
        group.is_incomplete = end.is_err();
        group.payload = group.tag.end..*end.as_ref().unwrap_or(&cursor.end);
        end.map(drop)
    }

    /// Also lists the fields of the payload, if it parses as a message up to its end or the end of the input.
    fn read_delimited(&mut self, cursor: &mut Cursor, field: WireField) -> Result<()> {
        let length = cursor.varint()?;
        let rest_of_input = *cursor;
        let taken = cursor.take(length);
        let mut content = taken.clone().map_or(rest_of_input, |range| cursor.within(range));
        let (payload, depth) = (content.offset..content.end, nested_depth(field.depth));
        let is_text = payload.len() <= MAX_TEXT_BYTES - self.text_bytes && is_printable(content.remaining());
        self.text_bytes += if is_text { payload.len() } else { 0 };
        self.fields.push(WireField { payload, is_incomplete: taken.is_err(), is_text, ..field });

        let count = self.fields.len();
        let read = depth.and_then(|depth| self.read_fields(&mut content, None, depth));
        if read.is_err_and(|error| error.code != Code::Truncated) {
            self.fields.truncate(count);
        }
        taken.map(drop)
    }
}
