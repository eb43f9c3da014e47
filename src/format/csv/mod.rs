//! CSV: one element in each row, under a header that names the columns.

mod cells;
mod column;
mod decode;
mod print;
mod sink;
mod source;
mod table;

use super::{Format, Writer};

pub const CSV: Format = Format {
    name: "csv",
    title: "CSV",
    extensions: &["csv"],
    reader: Some(source::READER),
    writer: Some(Writer {
        is_text: true,
        is_flat: true,
        needs_extension: true,
        options: &["escapeFormulas"],
        input: sink::input,
        ..Writer::new(sink::create)
    }),
};
