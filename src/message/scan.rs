//! Walks an encoded message by its descriptor, without building it.
//!
//! [`scan`] accepts exactly the inputs that prost decodes, and its errors have the offset and the field path that
//! prost's lack. It reports each field to a [`Visitor`]: `size` adds up the memory that decoding would take, and
//! `guess` scores how well the type fits.

use super::TYPES;
use super::descriptor::{Cardinality, Field, Kind, MessageType};
use crate::error::Result;
use crate::protobuf::cursor::{Cursor, DELIMITED, Tag, VARINT, nested_depth, with_default_offset};
use crate::{bail, error};

/// What was found in one occurrence of a field.
#[derive(Clone, Copy)]
pub enum Value<'a> {
    /// Numbers or bools: one, or a packed run of them.
    Numbers {
        count: usize,
        is_64_bit: bool,
    },
    /// One enum value, and whether the enum has a name for it.
    Enum {
        is_named: bool,
    },
    String(&'a str),
    Bytes(&'a [u8]),
    /// A message or a map entry, with the fields that its type declares. Its content is visited next.
    Message(&'a [Field]),
    /// A field that the type does not declare, or one with the wrong wire type. The length includes the tag.
    Unknown {
        length: usize,
    },
}

pub struct Occurrence<'a> {
    /// The full name of the type that holds the field.
    pub type_name: &'a str,
    /// `None` for an unknown field.
    pub field: Option<&'a Field>,
    pub value: Value<'a>,
    /// Whether this is the field's first occurrence in its message. All unknown fields count as one field.
    pub is_first: bool,
}

pub trait Visitor {
    /// An error stops the scan.
    fn visit(&mut self, occurrence: Occurrence) -> Result<()>;
}

/// The offset of an error is that of the broken field's tag.
pub fn scan(root: &MessageType, bytes: &[u8], visitor: &mut dyn Visitor) -> Result<()> {
    scan_message(root.name, root.fields, Cursor::new(bytes), 0, visitor)
}

fn scan_message(type_name: &str, fields: &[Field], whole: Cursor, depth: u32, visitor: &mut dyn Visitor) -> Result<()> {
    let mut cursor = whole;
    // One bit for each declared field, and one more for the unknown fields.
    let mut seen = 0_u64;
    while !cursor.is_at_end() {
        let start = cursor.offset;
        let tag = cursor.tag().map_err(|error| with_default_offset(error, start))?;
        let index = fields.iter().position(|field| field.accepts(tag)).unwrap_or(fields.len());
        let (field, bit) = (fields.get(index), 1_u64.rotate_left(index as u32));
        let is_first = seen & bit == 0;
        seen |= bit;
        let occurrence = |value| Occurrence { type_name, field, value, is_first };
        let scanned = match field {
            Some(field) => scan_field(field, tag, &mut cursor, depth, visitor, occurrence),
            None => (cursor.skip(tag, depth))
                .and_then(|()| visitor.visit(occurrence(Value::Unknown { length: cursor.offset - start }))),
        };
        scanned.map_err(|error| {
            let (before, rest) = (whole.within(whole.offset..start), whole.within(start..whole.end));
            let step = field.map(|field| path_step(field, before, rest)).unwrap_or_default();
            with_default_offset(error, start).in_field(&step)
        })?;
    }
    Ok(())
}

fn scan_field<'a>(
    field: &Field,
    tag: Tag,
    cursor: &mut Cursor<'a>,
    depth: u32,
    visitor: &mut dyn Visitor,
    occurrence: impl Fn(Value<'a>) -> Occurrence<'a>,
) -> Result<()> {
    if tag.wire_type != DELIMITED {
        return visitor.visit(occurrence(read_number(field.kind, tag, cursor)?));
    }
    let mut content = cursor.delimited()?;
    match field.kind {
        Kind::Message(index) => {
            let (message_type, depth) = (&TYPES[usize::from(index)], nested_depth(depth)?);
            if field.cardinality == Cardinality::Map {
                let entry = [map_entry_field(1, Kind::String), map_entry_field(2, field.kind)];
                visitor.visit(occurrence(Value::Message(&[])))?;
                return scan_message("", &entry, content, depth, visitor);
            }
            visitor.visit(occurrence(Value::Message(message_type.fields)))?;
            scan_message(message_type.name, message_type.fields, content, depth, visitor)
        }
        Kind::String => {
            let text = str::from_utf8(content.remaining());
            let text = text.map_err(|_| error!(Malformed, "a string is not valid UTF-8"))?;
            visitor.visit(occurrence(Value::String(text)))
        }
        Kind::Bytes => visitor.visit(occurrence(Value::Bytes(content.remaining()))),
        Kind::Enum(_) => {
            while !content.is_at_end() {
                visitor.visit(occurrence(read_number(field.kind, tag, &mut content)?))?;
            }
            Ok(())
        }
        Kind::Number { wire_type, is_64_bit } => {
            let count = count_packed(Tag { wire_type: wire_type.into(), ..tag }, content)?;
            visitor.visit(occurrence(Value::Numbers { count, is_64_bit }))
        }
    }
}

fn read_number(kind: Kind, tag: Tag, cursor: &mut Cursor) -> Result<Value<'static>> {
    if let Kind::Enum(numbers) = kind {
        return Ok(Value::Enum { is_named: numbers.contains(&(cursor.varint()? as i32)) });
    }
    cursor.skip(tag, 0)?;
    Ok(Value::Numbers { count: 1, is_64_bit: matches!(kind, Kind::Number { is_64_bit: true, .. }) })
}

/// Checks a packed run of numbers that have the wire type of `item`, and counts them.
fn count_packed(item: Tag, mut content: Cursor) -> Result<usize> {
    let mut count = 0;
    while !content.is_at_end() {
        content.skip(item, 0)?;
        count += 1;
    }
    Ok(count)
}

/// The key and the value have no names, since a field path shows an entry as `["key"]`.
fn map_entry_field(number: u32, kind: Kind) -> Field {
    Field { number, name: "", cardinality: Cardinality::Singular, kind }
}

/// Returns a field's part of a field path: its name, with the index or key of the item at the start of `rest`.
/// `before` covers the valid fields that precede the item in its message.
fn path_step(field: &Field, mut before: Cursor, rest: Cursor) -> String {
    let name = field.name;
    match (field.cardinality, field.kind) {
        (Cardinality::Singular, _) | (_, Kind::Number { .. } | Kind::Enum(_)) => name.to_owned(),
        (Cardinality::Repeated, _) => {
            let tags = std::iter::from_fn(|| before.tag().ok().filter(|tag| before.skip(*tag, 0).is_ok()));
            format!("{name}[{}]", tags.filter(|tag| field.accepts(*tag)).count())
        }
        (Cardinality::Map, _) => map_key(rest).map_or_else(|| name.to_owned(), |key| format!("{name}[\"{key}\"]")),
    }
}

/// Returns the key of the map entry at the cursor, if it is the entry's first field and is safe to print.
fn map_key(mut cursor: Cursor<'_>) -> Option<&str> {
    let mut entry = cursor.tag().and_then(|_| cursor.delimited()).ok()?;
    entry.tag().ok().filter(|tag| (tag.number, tag.wire_type) == (1, DELIMITED))?;
    let key = str::from_utf8(entry.delimited().ok()?.remaining()).ok()?;
    (key.len() <= 100 && !key.contains(char::is_control)).then_some(key)
}

impl Field {
    /// Whether a tag has this field's number and a wire type that the field can have.
    fn accepts(&self, tag: Tag) -> bool {
        let wire_type = match self.kind {
            Kind::Number { wire_type, .. } => wire_type.into(),
            Kind::Enum(_) => VARINT,
            Kind::String | Kind::Bytes | Kind::Message(_) => DELIMITED,
        };
        let is_packed = tag.wire_type == DELIMITED && self.cardinality == Cardinality::Repeated;
        tag.number == self.number && (tag.wire_type == wire_type || is_packed)
    }
}

impl MessageType {
    /// Checks that `bytes` are whole fields that this type does not know, for a message `depth` levels below the root.
    pub fn check_unknown(&self, bytes: &[u8], depth: u32) -> Result<()> {
        let mut cursor = Cursor::new(bytes);
        while !cursor.is_at_end() {
            let tag = cursor.tag()?;
            if let Some(field) = self.fields.iter().find(|field| field.accepts(tag)) {
                bail!(InvalidArgument, "field {} is known, and must be given as {}", tag.number, field.name);
            }
            cursor.skip(tag, depth)?;
        }
        Ok(())
    }
}
