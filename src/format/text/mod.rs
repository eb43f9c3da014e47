//! What JSON lines and CSV have in common: files of UTF-8 rows, whose type is known only once they have been read.
//!
//! A [`TextSource`] splits its files into rows, as a format's [`Syntax`] says, and gives those as its stored records.
//! Before it decodes any, it shows all of them to an [`Inspector`], or the first ones of a stream or a [`preview`].
//! The resulting [`Schema`] makes a [`Decoder`] for each pass.

mod inspection;
pub mod numbers;
mod preview;
mod rows;
mod scan;
mod source;

use std::rc::Rc;

use arrow_schema::Field;
pub use rows::count_line_breaks;
pub use source::TextSource;

use crate::batch::{Column, Location};
use crate::container::Dialect;
use crate::dataset::Projection;
use crate::error;
use crate::error::{Error, Result};

pub const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// One element as text, without its line ending.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    /// The host's number for the file.
    pub file: u32,
    /// The line on which it starts, counted from 1.
    pub line: u64,
    pub bytes: &'a [u8],
}

impl<'a> Row<'a> {
    fn at(location: Location, bytes: &'a [u8]) -> Self {
        Self { file: location.file, line: location.record.unwrap_or(0), bytes }
    }
}

pub trait Syntax {
    /// Whether the file must be opened before its rows can be understood.
    fn lacks_header(&self, _file: u32) -> bool {
        false
    }

    /// Returns the length of what stands above a file's first row, or `None` if it must see more lines to tell.
    fn read_header(&self, _file: u32, _lines: &[u8], _is_all: bool) -> Result<Option<usize>> {
        Ok(Some(0))
    }

    /// The length of the row at the start of `bytes` and the number of line breaks inside it, if its ending is there.
    fn measure_row(&self, _file: u32, bytes: &[u8]) -> Option<(usize, u64)> {
        Some((memchr::memchr2(b'\n', b'\r', bytes)?, 0))
    }

    /// Such a row is no element.
    fn is_blank(&self, row: Row) -> bool {
        row.bytes.trim_ascii_start().is_empty()
    }

    fn inspector(self: Rc<Self>) -> Box<dyn Inspector>;

    /// The way back from [`Schema::export`].
    fn import(self: Rc<Self>, schema: &str) -> Result<Rc<dyn Schema>>;

    /// It is known once the schema has been inferred.
    fn dialect(&self, _file: u32) -> Option<Dialect> {
        None
    }
}

pub trait Inspector {
    /// A row that is not valid has no effect.
    fn add(&mut self, row: Row) -> Result<()>;

    /// What the rows so far have shown, as JSON.
    fn findings(&mut self) -> Result<String>;

    /// Has the same effect as adding the rows that gave these findings.
    fn absorb(&mut self, findings: &str) -> Result<()>;

    fn finish(self: Box<Self>) -> Result<Rc<dyn Schema>>;
}

pub trait Schema {
    /// The type of the elements, in the normal form of [`infer`](crate::batch::infer).
    fn field(&self) -> Result<Option<Field>>;

    /// In the fields that are `written`, a value of another type than that of its field is refused.
    fn decoder(self: Rc<Self>, select: Option<&[String]>, written: Option<&Projection>) -> Result<Box<dyn Decoder>>;

    /// What a decoder needs of it, as JSON. It has none of the data.
    fn export(&self) -> Result<String> {
        Ok("null".to_owned())
    }

    /// The fields whose type is probably not the intended one. Each is a warning, but stops a writer of that field.
    fn doubts(&self) -> &[Error] {
        &[]
    }

    /// What the option `onColumns` is told, as JSON.
    fn columns(&self) -> Option<String> {
        None
    }
}

pub trait Decoder {
    /// `position` is the number of rows since the last [`Decoder::take`]. A row that fails leaves nothing behind.
    fn push(&mut self, row: Row, position: usize) -> Result<()>;

    fn take(&mut self, rows: usize) -> Result<Column>;

    /// See [`Builder::is_wide`](crate::batch::Builder::is_wide).
    fn is_wide(&self, _rows: usize) -> bool {
        false
    }
}

pub fn utf8(bytes: &[u8]) -> Result<&str> {
    let cause = "is not UTF-8 text. Save it as UTF-8, or decompress it if it has another compression than gzip";
    simdutf8::basic::from_utf8(bytes).map_err(|_| error!(Malformed, "{cause}"))
}

/// Whether a file that is named like text may be text. UTF-16 passes, so that its error can name the cause.
pub fn may_be_text(head: &[u8]) -> bool {
    !head.windows(2).take(64).any(|pair| pair == [0, 0])
}

/// The start of a text in quotes, for a message.
pub fn quoted(text: &str, characters: usize) -> String {
    serde_json::Value::from(text.chars().take(characters).collect::<String>()).to_string()
}

/// The top-level fields among `names` that need not be decoded. If a selected name is unknown, all are decoded, so
/// that whoever reports it can suggest another.
pub fn unselected(names: &[&str], select: Option<&[String]>) -> Vec<bool> {
    let leads_into = |path: &str, name: &str| {
        path.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
    };
    let select = select.filter(|paths| paths.iter().all(|path| names.iter().any(|name| leads_into(path, name))));
    names.iter().map(|name| select.is_some_and(|paths| !paths.iter().any(|path| leads_into(path, name)))).collect()
}
