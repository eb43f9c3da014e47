//! JSON lines: one element on each line.

mod document;
mod elements;
mod for_writer;
mod guide;
mod mixed_kinds;
mod parse;
pub mod plain;
pub mod print;
mod sink;
mod source;
mod tensors;
mod with_spec;

use super::{Format, Writer};

pub const JSON_LINES: Format = Format {
    name: "jsonl",
    title: "JSON lines",
    extensions: &["jsonl", "ndjson"],
    reader: Some(source::READER),
    writer: Some(Writer { is_text: true, options: &["plain"], input: sink::input, ..Writer::new(sink::create) }),
};
