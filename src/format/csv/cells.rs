//! Splits a row into its cells. A quotation mark has a meaning only at the start of a cell, and inside such a cell.

use memchr::{memchr, memchr3};

use crate::bail;
use crate::error::Result;
use crate::format::text::{count_line_breaks, utf8};

pub struct Splitter {
    pub delimiter: u8,
    /// The cells of the latest row that had doubled quotation marks, one after another and with single ones.
    unescaped: String,
    spans: Vec<(usize, usize, Quoting)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Quoting {
    None,
    Simple,
    /// The span is in [`Splitter::unescaped`], and not in the row.
    Escaped,
}

#[derive(Clone, Copy)]
pub struct Cell<'a> {
    pub text: &'a str,
    pub is_quoted: bool,
}

impl<'a> Cell<'a> {
    /// The text without the spaces around it. Most cells plainly have none.
    #[inline]
    pub fn trimmed(self) -> &'a str {
        match self.text.as_bytes() {
            [b'!'..=b'~', .., b'!'..=b'~'] => self.text,
            _ => self.text.trim(),
        }
    }
}

impl Splitter {
    pub fn new(delimiter: u8) -> Self {
        Self { delimiter, unescaped: String::new(), spans: Vec::new() }
    }

    /// The length of the row at the start of `bytes` and the number of line breaks inside it, if its ending is there.
    pub fn measure_row(&self, bytes: &[u8]) -> Option<(usize, u64)> {
        let (mut end, mut has_quotes) = (0, false);
        loop {
            end += memchr3(b'\n', b'\r', b'"', &bytes[end..])?;
            if bytes[end] != b'"' {
                return Some((end, if has_quotes { count_line_breaks(&bytes[..end]) } else { 0 }));
            }
            if end == 0 || bytes[end - 1] == self.delimiter {
                let (length, _) = quoted_length(&bytes[end + 1..])?;
                end += 1 + length;
            }
            (end, has_quotes) = (end + 1, true);
        }
    }

    pub fn is_blank(&self, row: &[u8]) -> bool {
        row.iter().all(|byte| *byte == self.delimiter || byte.is_ascii_whitespace())
    }

    pub fn split<'a>(&'a mut self, row: &'a [u8]) -> Result<impl ExactSizeIterator<Item = Cell<'a>> + Clone> {
        self.spans.clear();
        self.unescaped.clear();
        let (text, mut start) = (utf8(row)?, 0);
        while start <= row.len() {
            let end = if row.get(start) == Some(&b'"') {
                self.add_quoted(text, start + 1)?
            } else {
                let end = memchr(self.delimiter, &row[start..]).map_or(row.len(), |length| start + length);
                self.spans.push((start, end, Quoting::None));
                end
            };
            start = end + 1;
        }
        let unescaped = self.unescaped.as_str();
        Ok(self.spans.iter().map(move |&(start, end, quoting)| Cell {
            text: &(if quoting == Quoting::Escaped { unescaped } else { text })[start..end],
            is_quoted: quoting != Quoting::None,
        }))
    }

    /// Adds the cell whose content begins at `start`, and returns the position behind its closing quotation mark.
    fn add_quoted(&mut self, row: &str, start: usize) -> Result<usize> {
        let Some((length, has_escapes)) = quoted_length(&row.as_bytes()[start..]) else {
            bail!(Malformed, "a quoted cell starts here, and is never closed");
        };
        let end = start + length;
        if row.as_bytes().get(end + 1).is_some_and(|next| *next != self.delimiter) {
            bail!(Malformed, "text follows the end of a quoted cell. Write a quotation mark inside a cell as \"\"");
        }
        if has_escapes {
            let before = self.unescaped.len();
            self.unescaped.try_reserve(length)?;
            // Every second piece is the second mark of a pair.
            self.unescaped.extend(row[start..end].split_inclusive('"').step_by(2));
            self.spans.push((before, self.unescaped.len(), Quoting::Escaped));
        } else {
            self.spans.push((start, end, Quoting::Simple));
        }
        Ok(end + 1)
    }
}

/// The position of the quotation mark that closes a cell, and whether doubled ones come before it.
#[inline]
fn quoted_length(content: &[u8]) -> Option<(usize, bool)> {
    let mut start = 0;
    loop {
        let mark = start + memchr(b'"', &content[start..])?;
        if content.get(mark + 1) != Some(&b'"') {
            return Some((mark, start > 0));
        }
        start = mark + 2;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cells(row: &str) -> Result<Vec<String>> {
        Ok(Splitter::new(b',').split(row.as_bytes())?.map(|cell| cell.text.to_owned()).collect())
    }

    #[test]
    fn quotes_protect_delimiters_and_line_breaks() {
        assert_eq!(cells("\"a,\"\"b\"\"\nc\",5\" disk,\"\",").unwrap(), ["a,\"b\"\nc", "5\" disk", "", ""]);
        assert_eq!(Splitter::new(b',').measure_row(b"1,\"a\r\nb\"\r\n2"), Some((8, 1)));
    }

    #[test]
    fn a_stray_quotation_mark_is_an_error() {
        assert!(["\"a\"b,1", "\"a\"b\",1", "1,\"a", "1,\"", "\"a\"\""].iter().all(|row| cells(row).is_err()));
    }
}
