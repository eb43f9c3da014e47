//! JSON lines: one element on each line.

mod mixed_kinds;
pub mod plain;
pub mod print;
mod sink;

use super::{Format, Writer};

pub const JSON_LINES: Format = Format {
    name: "jsonl",
    title: "JSON lines",
    extensions: &["jsonl", "ndjson"],
    reader: None,
    writer: Some(Writer { is_text: true, options: &["plain"], input: sink::input, ..Writer::new(sink::create) }),
};
