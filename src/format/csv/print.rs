//! Prints the cells of a CSV file.

use super::column::Look;
use crate::batch::field::FOREIGN;
use crate::batch::{FieldExt, Role, Tensors, View};
use crate::error::Result;
use crate::format::json::print::{Printer, Style, print_number};
use crate::protobuf::writer::Buffer;
use crate::tensor::Class;

/// Prints the rows of one view.
pub struct CellPrinter<'a> {
    view: &'a View,
    is_single: bool,
    /// Whether its text is a decimal or a time, which needs neither quotes nor an apostrophe.
    is_verbatim: bool,
    json: Printer<'a>,
}

impl<'a> CellPrinter<'a> {
    /// `is_single` says that a list of one value is written as that value.
    pub fn new(view: &'a View, is_single: bool) -> Self {
        let is_verbatim = view.column.field.entry(FOREIGN).is_some();
        Self { view, is_single, is_verbatim, json: Printer::new(view, Style::default()) }
    }

    #[inline]
    pub fn has(&self, row: usize) -> bool {
        self.view.is_valid(row)
    }

    pub fn print(&self, row: usize, escapes_formulas: bool, out: &mut Buffer) -> Result<()> {
        let value = match self.view.role {
            Some(Role::Optional) => self.view.children().first().and_then(|held| held.value(row)),
            _ => Some(self.view),
        };
        let Some(value) = value else { return Ok(()) };
        let is_scalar = |tensors: &&Tensors| {
            tensors.rank() == 0 || self.is_single && tensors.rank() == 1 && tensors.range(row).len() == 1
        };
        if let Some(tensors) = value.tensors().filter(is_scalar) {
            let (leaf, bytes) = (tensors.values.leaf, tensors.values.get(tensors.start(row)));
            match leaf.dtype.class() {
                Class::Bytes if (leaf.is_plain || self.is_verbatim) && leaf.is_text => return out.raw(bytes),
                Class::Bytes
                    if !leaf.is_plain
                        && let Ok(text) = str::from_utf8(bytes) =>
                {
                    return print_text(text, Look::of(text).needs_quotes_as_text(), escapes_formulas, out);
                }
                Class::Bytes | Class::Complex => {}
                _ => return print_number(leaf.dtype.read(bytes), leaf, out),
            }
        }
        let start = out.0.len();
        out.raw(b"\"")?;
        self.json.print(row, out)?;
        close_quotes(start, out)
    }
}

/// `is_mistakable` says that a reader needs quotes to know it for text.
pub fn print_text(text: &str, is_mistakable: bool, escapes_formulas: bool, out: &mut Buffer) -> Result<()> {
    let (start, is_escaped) = (out.0.len(), escapes_formulas && is_formula(text));
    let needs_quotes = is_unsafe_bare(text) || !is_escaped && (is_mistakable || text.starts_with(is_space));
    out.raw(&b"\"'"[usize::from(!needs_quotes)..=usize::from(is_escaped)])?;
    out.raw(text.as_bytes())?;
    if needs_quotes { close_quotes(start, out) } else { Ok(()) }
}

fn is_unsafe_bare(text: &str) -> bool {
    text.is_empty()
        || text.ends_with(is_space)
        || text.bytes().any(|byte| matches!(byte, b'"' | b',' | b';' | b'|' | b'\t' | b'\r' | b'\n'))
}

/// Whether a cell of ours that holds this may have quotes. Lists and objects always have them.
pub fn may_be_quoted(cell: &str) -> bool {
    is_unsafe_bare(cell)
        || cell.starts_with(|first| is_space(first) || first == '[' || first == '{')
        || Look::of(cell).needs_quotes_as_text()
}

/// A spreadsheet runs such text as a formula, unless an apostrophe precedes it. Text that already has apostrophes there
/// gets one more, so that removing one always restores the original.
pub fn is_formula(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    text.starts_with(['\t', '\r', '\n'])
        || text.trim_start_matches(is_space).starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
}

/// A reader may also trim a byte order mark.
fn is_space(char: char) -> bool {
    char.is_whitespace() || char == '\u{feff}'
}

/// Doubles each quotation mark after the opening one at `start`, and adds the closing one.
fn close_quotes(start: usize, out: &mut Buffer) -> Result<()> {
    let mut shift = out.0[start + 1..].iter().filter(|byte| **byte == b'"').count();
    let mut from = out.0.len();
    out.reserve(shift)?;
    out.0.resize(from + shift, 0);
    while shift > 0 {
        from -= 1;
        let byte = out.0[from];
        out.0[from + shift] = byte;
        if byte == b'"' {
            shift -= 1;
            out.0[from + shift] = byte;
        }
    }
    out.raw(b"\"")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_quoted_and_escaped_only_where_it_must_be() {
        let printed = |text| {
            let mut out = Buffer::default();
            print_text(text, Look::of(text).needs_quotes_as_text(), true, &mut out).unwrap();
            String::from_utf8(out.0).unwrap()
        };
        assert_eq!(
            ["a b", "\"a\"b\"", " =x", "'＝x", "x ", ""].map(printed),
            ["a b", r#""""a""b""""#, "' =x", "''＝x", "\"x \"", "\"\""]
        );
    }
}
