//! Walks an encoded message by its descriptor, without building it.
//!
//! [`scan`] accepts exactly the inputs that prost decodes, and its errors have the offset and the field path that
//! prost's lack. It reports each field to a [`Visitor`]: `size` adds up the memory that decoding would take,
//! `guess` scores how well the type fits, and `crates/schema` decodes the types that have no prost struct.

use super::descriptor::{Field, Kind, MessageType, Number, type_at};
use crate::error::Result;
use crate::protobuf::cursor::{Cursor, DELIMITED, Tag, nested_depth, with_default_offset};
use crate::{bail, error};

/// What was found in one occurrence of a field.
#[derive(Clone, Copy)]
pub enum Value<'a> {
    /// One number or bool, or a packed run of them.
    Numbers {
        kind: Number,
        count: usize,
        encoded: &'a [u8],
    },
    /// One enum value, and whether the enum has a name for it.
    Enum {
        number: i32,
        is_named: bool,
    },
    String(&'a str),
    Bytes(&'a [u8]),
    /// A message or a map entry, with the fields that its type declares. Its content is visited next.
    Message(&'a [Field]),
    /// A whole field that the type does not declare, or that has the wrong wire type.
    Unknown(&'a [u8]),
}

pub struct Occurrence<'a> {
    /// The full name of the type that holds the field.
    pub type_name: &'a str,
    /// `None` for an unknown field.
    pub field: Option<&'a Field>,
    /// The field's position among those of its type. For an unknown field, it is their number.
    pub position: usize,
    pub value: Value<'a>,
    /// Whether this is the field's first occurrence in its message. All unknown fields count as one field.
    pub is_first: bool,
}

pub trait Visitor {
    /// An error stops the scan.
    fn visit(&mut self, occurrence: &Occurrence) -> Result<()>;

    /// Is called after the last field of each message, including the root.
    fn leave_message(&mut self) {}
}

/// The offset of an error is that of the broken field's tag. A `dyn Visitor` keeps the module small, and any other is
/// faster.
pub fn scan(root: &MessageType, bytes: &[u8], visitor: &mut (impl Visitor + ?Sized)) -> Result<()> {
    scan_message(root.name, root.fields, &mut Cursor::new(bytes), None, 0, visitor)
}

/// Reads to the end of the cursor, or to the end of the `group` with that field number.
fn scan_message(
    type_name: &str,
    fields: &[Field],
    cursor: &mut Cursor,
    group: Option<u32>,
    depth: u32,
    visitor: &mut (impl Visitor + ?Sized),
) -> Result<()> {
    let whole = *cursor;
    // One bit for each declared field, and one more for the unknown fields.
    let mut seen = 0_u64;
    loop {
        let start = cursor.offset;
        let Some(tag) = cursor.next_tag(group).map_err(|error| with_default_offset(error, start))? else { break };
        let position = position_of(fields, tag).unwrap_or(fields.len());
        let (field, bit) = (fields.get(position), 1_u64.rotate_left(position as u32));
        let is_first = seen & bit == 0;
        seen |= bit;
        let occurrence = |value| Occurrence { type_name, field, position, value, is_first };
        let scanned = match field {
            Some(field) => scan_field(field, tag, cursor, depth, visitor, occurrence),
            None => {
                (cursor.skip(tag, depth)).and_then(|()| visitor.visit(&occurrence(Value::Unknown(cursor.since(start)))))
            }
        };
        scanned.map_err(|error| {
            let (before, rest) = (whole.within(whole.offset..start), whole.within(start..whole.end));
            let step = field.map(|field| path_step(field, before, rest)).unwrap_or_default();
            with_default_offset(error, start).in_field(&step)
        })?;
    }
    visitor.leave_message();
    Ok(())
}

fn scan_field<'a, 'input: 'a>(
    field: &Field,
    tag: Tag,
    cursor: &mut Cursor<'input>,
    depth: u32,
    visitor: &mut (impl Visitor + ?Sized),
    occurrence: impl Fn(Value<'a>) -> Occurrence<'a>,
) -> Result<()> {
    let mut content = if tag.wire_type == DELIMITED { cursor.delimited()? } else { *cursor };
    if tag.wire_type != DELIMITED && field.kind.can_be_packed() {
        cursor.skip(tag, depth)?;
        content = cursor.within(content.offset..cursor.offset);
    }
    let (type_name, fields) = match field.kind {
        Kind::Message(index) | Kind::Group(index) => (type_at(index).name, type_at(index).fields),
        Kind::Map(entry) => ("", &entry[..]),
        Kind::String => {
            let text = str::from_utf8(content.remaining());
            let text = text.map_err(|_| error!(Malformed, "a string is not valid UTF-8"))?;
            return visitor.visit(&occurrence(Value::String(text)));
        }
        Kind::StringOrBytes => {
            let bytes = content.remaining();
            return visitor.visit(&occurrence(str::from_utf8(bytes).map_or(Value::Bytes(bytes), Value::String)));
        }
        Kind::Bytes => return visitor.visit(&occurrence(Value::Bytes(content.remaining()))),
        Kind::Enum(named) => {
            while !content.is_at_end() {
                let number = content.varint()? as i32;
                visitor.visit(&occurrence(Value::Enum { number, is_named: named.contains(&number) }))?;
            }
            return Ok(());
        }
        Kind::Number(kind) => {
            let count = content.count_numbers(kind.wire_type())?;
            return visitor.visit(&occurrence(Value::Numbers { kind, count, encoded: content.remaining() }));
        }
    };
    let depth = nested_depth(depth)?;
    visitor.visit(&occurrence(Value::Message(fields)))?;
    match field.kind {
        Kind::Group(_) => scan_message(type_name, fields, cursor, Some(tag.number), depth, visitor),
        _ => scan_message(type_name, fields, &mut content, None, depth, visitor),
    }
}

/// Returns a field's part of a field path: its name, with the index or key of the item at the start of `rest`.
/// `before` covers the valid fields that precede the item in its message.
fn path_step(field: &Field, mut before: Cursor, rest: Cursor) -> String {
    let name = field.name;
    match field.kind {
        Kind::Map(_) => map_key(rest).map_or_else(|| name.to_owned(), |key| format!("{name}[\"{key}\"]")),
        kind if kind.can_be_packed() || !field.is_repeated => name.to_owned(),
        _ => {
            let tags = std::iter::from_fn(|| before.tag().ok().filter(|tag| before.skip(*tag, 0).is_ok()));
            format!("{name}[{}]", tags.filter(|tag| field.accepts(*tag)).count())
        }
    }
}

/// Returns the key of the map entry at the cursor, if it is the entry's first field and is safe to print.
fn map_key(mut cursor: Cursor<'_>) -> Option<&str> {
    let mut entry = cursor.tag().and_then(|_| cursor.delimited()).ok()?;
    entry.tag().ok().filter(|tag| (tag.number, tag.wire_type) == (1, DELIMITED))?;
    let key = str::from_utf8(entry.delimited().ok()?.remaining()).ok()?;
    (key.len() <= 100 && !key.contains(char::is_control)).then_some(key)
}

#[inline]
fn position_of(fields: &[Field], tag: Tag) -> Option<usize> {
    fields.binary_search_by_key(&tag.number, |field| field.number).ok().filter(|found| fields[*found].accepts(tag))
}

impl Field {
    /// Whether a tag has this field's number and a wire type that the field can have.
    #[inline]
    fn accepts(&self, tag: Tag) -> bool {
        let is_packed = tag.wire_type == DELIMITED && self.is_repeated && self.kind.can_be_packed();
        tag.number == self.number && (tag.wire_type == self.kind.wire_type() || is_packed)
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
