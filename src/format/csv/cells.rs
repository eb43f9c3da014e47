//! Splits a row into its cells. `csv_core` would misread a stray quotation mark silently, so each quoted cell is checked.

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

use crate::error::Result;
use crate::format::text::{count_line_breaks, utf8};
use crate::{bail, error};

pub struct Splitter {
    pub delimiter: u8,
    reader: Reader,
    /// The cells of the latest row that had quotes, one after another and without those.
    unquoted: Vec<u8>,
    spans: Vec<(usize, usize, bool)>,
}

#[derive(Clone, Copy)]
pub struct Cell<'a> {
    pub text: &'a str,
    pub is_quoted: bool,
}

impl Splitter {
    pub fn new(delimiter: u8) -> Self {
        Self {
            delimiter,
            reader: ReaderBuilder::new().delimiter(delimiter).build(),
            unquoted: Vec::new(),
            spans: Vec::new(),
        }
    }

    /// The length of the row at the start of `bytes` and the number of line breaks inside it, if its ending is there.
    pub fn measure_row(&mut self, bytes: &[u8]) -> Option<(usize, u64)> {
        let end = memchr::memchr3(b'\n', b'\r', b'"', bytes)?;
        if bytes[end] != b'"' {
            return Some((end, 0));
        }
        self.reader.reset();
        let (mut length, mut ignored) = (0, [0; 256]);
        while length < bytes.len() {
            let (result, read, _) = self.reader.read_field(&bytes[length..], &mut ignored);
            length += read;
            if result == (ReadFieldResult::Field { record_end: true }) {
                return Some((length - 1, count_line_breaks(&bytes[..length - 1])));
            }
        }
        None
    }

    pub fn is_blank(&self, row: &[u8]) -> bool {
        row.iter().all(|byte| *byte == self.delimiter || byte.is_ascii_whitespace())
    }

    pub fn split<'a>(&'a mut self, row: &'a [u8]) -> Result<impl ExactSizeIterator<Item = Cell<'a>> + Clone> {
        self.spans.clear();
        let mut text = utf8(row)?;
        if memchr::memchr(b'"', row).is_some() {
            let length = self.unquote(row)?;
            text = utf8(&self.unquoted[..length])?;
        } else {
            let mut start = 0;
            for cell in row.split(|byte| *byte == self.delimiter) {
                self.spans.push((start, start + cell.len(), false));
                start += cell.len() + 1;
            }
        }
        Ok(self.spans.iter().map(move |&(start, end, is_quoted)| Cell { text: &text[start..end], is_quoted }))
    }

    fn unquote(&mut self, mut rest: &[u8]) -> Result<usize> {
        self.unquoted.try_reserve((rest.len() + 1).saturating_sub(self.unquoted.len()))?;
        self.unquoted.resize(self.unquoted.len().max(rest.len() + 1), 0);
        self.reader.reset();
        let mut end = 0;
        loop {
            let (result, read, written) = self.reader.read_field(rest, &mut self.unquoted[end..]);
            let is_last = result != ReadFieldResult::Field { record_end: false };
            let (raw, cell) = (&rest[..read - usize::from(!is_last)], &self.unquoted[end..end + written]);
            let is_quoted = raw.starts_with(b"\"");
            if is_quoted {
                check_quotes(raw, cell)?;
            }
            self.spans.push((end, end + written, is_quoted));
            (end, rest) = (end + written, &rest[read..]);
            if is_last {
                return Ok(end);
            }
        }
    }
}

/// Quoting the cell again must give what was read.
fn check_quotes(raw: &[u8], cell: &[u8]) -> Result<()> {
    let quotes = |text: &[u8]| text.iter().filter(|byte| **byte == b'"').count();
    if raw.len() == cell.len() + quotes(cell) + 2 && raw.ends_with(b"\"") {
        return Ok(());
    }
    let mut runs = raw[1..].chunk_by(|a, b| a == b);
    if !runs.any(|run| run[0] == b'"' && run.len() % 2 == 1) {
        bail!(Malformed, "a quoted cell starts here, and is never closed");
    }
    Err(error!(Malformed, "text follows the end of a quoted cell. Write a quotation mark inside a cell as \"\""))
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
