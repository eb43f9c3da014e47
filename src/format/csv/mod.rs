//! CSV: one element in each row, under a header that names the columns.

mod cells;
mod column;
mod decode;
mod print;
mod sink;
mod source;
mod table;

use super::{Format, Writer};

/// In a table of only text, a row with no values has this in its first cell, since readers skip a blank row. pandas and
/// spreadsheets take it for a missing value too.
const NO_VALUES: &str = "#N/A";

pub const CSV: Format = Format {
    name: "csv",
    title: "CSV",
    extensions: &["csv"],
    reader: Some(source::READER),
    writer: Some(Writer {
        is_text: true,
        is_flat: true,
        options: &["escapeFormulas"],
        input: sink::input,
        ..Writer::new(sink::create)
    }),
};
