//! Finds the table in a CSV file as people save it: its delimiter, and its header below any title.

use std::borrow::Cow;

use super::cells::{Cell, Splitter};
use super::print::may_be_quoted;
use crate::error::{Error, Result};
use crate::format::text::{BYTE_ORDER_MARK, count_line_breaks, quoted};
use crate::numbering::Numbering;
use crate::{bail, error};

/// Where several fit equally well, the first is chosen, since commas are the likeliest to occur inside a cell.
const DELIMITERS: [u8; 4] = *b"\t;,|";
pub const SAMPLE_LINES: usize = 200;

pub struct Table {
    splitter: Splitter,
    /// A column without a name has an empty one.
    pub names: Vec<String>,
    /// Where the header ends.
    pub header_bytes: usize,
    pub header_line: u64,
    /// The number of columns up to the last that has a name.
    named_width: usize,
    /// Whether each delimiter is followed by a space, which then belongs to it.
    is_spaced: bool,
    /// A program that ends its rows with CRLF may do the same inside a cell.
    has_crlf: bool,
    /// Whether quotes say that a cell is text, as in our export. They say nothing where the program that saved the
    /// file puts them around every name or every value, even one that needs none.
    pub quotes_mark_text: bool,
}

/// One of the first rows.
struct SampleRow {
    line: u64,
    end: usize,
    cells: Vec<String>,
    /// Whether a cell that is not empty has no quotes.
    has_bare_cell: bool,
    /// Whether our export would have left one of its cells bare.
    has_plain_cell: bool,
}

impl SampleRow {
    fn width(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.trim().is_empty()).map_or(0, |last| last + 1)
    }

    fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| cell.trim())
    }

    fn error(&self, cause: &str) -> Error {
        error!(Malformed, "{cause}").at_line(self.line)
    }
}

impl Table {
    /// A row above the header that fills only its first cell is a title.
    pub fn find(lines: &[u8]) -> Result<Self> {
        let mut start = if lines.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        let first_line = lines[start..].split(|byte| matches!(byte, b'\n' | b'\r')).next().unwrap_or_default();
        // Excel's hint, such as `sep=;`.
        let hint = match first_line.to_ascii_lowercase()[..] {
            [b's', b'e', b'p', b'=', mark] | [b'"', b's', b'e', b'p', b'=', mark, b'"']
                if DELIMITERS.contains(&mark) =>
            {
                Some(mark)
            }
            _ => None,
        };
        start += hint.map_or(0, |_| first_line.len());
        let mut splitter = Splitter::new(hint.unwrap_or_else(|| choose_delimiter(lines, start)));
        let (rows, failure) = sample(lines, start, &mut splitter);
        let position = rows.iter().position(|row| row.width() > 1);
        if let (None, Some(error)) = (position, failure) {
            return Err(error);
        }
        let nothing = SampleRow { line: 1, end: start, cells: Vec::new(), has_bare_cell: false, has_plain_cell: false };
        let (above, rest) = rows.split_at(position.unwrap_or(0));
        let (header, below) = rest.split_first().unwrap_or((&nothing, &[]));
        check_header(above, header, below, splitter.delimiter)?;
        Ok(Self {
            quotes_mark_text: !quotes_everything(std::slice::from_ref(header))
                && (header.cells.len() == 1 || !quotes_everything(below)),
            splitter,
            names: header.cells.iter().map(|name| name.trim().to_owned()).collect(),
            header_bytes: header.end,
            header_line: header.line,
            named_width: header.width(),
            is_spaced: header.cells.len() > 1 && header.cells[1..].iter().all(|cell| cell.starts_with(' ')),
            has_crlf: lines[header.end..].starts_with(b"\r\n"),
        })
    }

    pub fn splitter(&mut self) -> &mut Splitter {
        &mut self.splitter
    }

    /// Passes on the cells of a row with their positions, unless the row has the wrong number of them.
    #[inline]
    pub fn each_cell(&mut self, row: &[u8], mut take: impl FnMut(usize, Cell) -> Result<()>) -> Result<()> {
        let (delimiter, width) = (self.splitter.delimiter, self.names.len());
        let cells = self.splitter.split(row)?;
        if cells.len() < self.named_width
            || cells.len() > width && cells.clone().skip(width).any(|cell| !cell.text.trim().is_empty())
        {
            let advice = if cells.len() > width { format!(". {}", quoting_advice(delimiter)) } else { String::new() };
            bail!(
                Malformed,
                "this row has {} cells, but the header on line {} has {width}{advice}",
                cells.len(),
                self.header_line
            );
        }
        cells.take(width).enumerate().try_for_each(|(column, Cell { text, mut is_quoted })| {
            let mut text =
                Cow::Borrowed(if self.is_spaced && column > 0 { text.strip_prefix(' ').unwrap_or(text) } else { text });
            // The parser does not see a quotation mark behind a space.
            if self.is_spaced
                && !is_quoted
                && let Some(inner) = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'))
            {
                (text, is_quoted) = (inner.replace("\"\"", "\"").into(), true);
            } else if is_quoted && self.has_crlf && text.contains("\r\n") {
                text = text.replace("\r\n", "\n").into();
            }
            take(column, Cell { text: &text, is_quoted })
        })
    }
}

fn quotes_everything(rows: &[SampleRow]) -> bool {
    rows.iter().any(|row| row.has_plain_cell) && !rows.iter().any(|row| row.has_bare_cell)
}

/// The first rows that are not blank, and the error that ended them, if one did.
fn sample(lines: &[u8], mut start: usize, splitter: &mut Splitter) -> (Vec<SampleRow>, Option<Error>) {
    let (mut rows, mut line) = (Vec::new(), 1);
    while start < lines.len() && line <= SAMPLE_LINES as u64 {
        let end = start + splitter.measure_row(&lines[start..]).map_or(lines.len() - start, |(length, _)| length);
        if !splitter.is_blank(&lines[start..end]) {
            match splitter.split(&lines[start..end]) {
                Ok(cells) => {
                    let has_bare_cell = cells
                        .clone()
                        .any(|cell| !cell.is_quoted && !cell.text.is_empty() && !cell.text.starts_with(" \""));
                    let has_plain_cell = cells.clone().any(|cell| !may_be_quoted(cell.text));
                    let cells = cells.map(|cell| cell.text.to_owned()).collect();
                    rows.push(SampleRow { line, end, cells, has_bare_cell, has_plain_cell });
                }
                // The lines may end inside a quoted cell, and any other fault is met again when the rows are read.
                Err(_) if end == lines.len() && !rows.is_empty() => break,
                Err(error) => return (rows, Some(error.at_line(line))),
            }
        }
        line += 1 + count_line_breaks(&lines[start..end]);
        start = end + 1 + usize::from(lines[end..].starts_with(b"\r\n"));
    }
    (rows, None)
}

/// Returns the delimiter for which the most rows have the same number of cells, and more than one.
fn choose_delimiter(lines: &[u8], start: usize) -> u8 {
    let (mut best, mut best_score, mut most_rows) = (b',', 0, 0);
    for delimiter in DELIMITERS {
        let (rows, _) = sample(lines, start, &mut Splitter::new(delimiter));
        let rows_like = |row: &SampleRow| rows.iter().filter(|other| other.cells.len() == row.cells.len()).count();
        let score = rows.iter().filter(|row| row.cells.len() > 1).map(rows_like).max().unwrap_or(0);
        (best, best_score) = if score > best_score { (delimiter, score) } else { (best, best_score) };
        most_rows = most_rows.max(rows.len());
    }
    // A few cells of a single column may have such characters in their text.
    if 10 * best_score < most_rows { b',' } else { best }
}

fn check_header(above: &[SampleRow], header: &SampleRow, below: &[SampleRow], delimiter: u8) -> Result<()> {
    let is_digit_or =
        |marks: &'static str| move |character: char| character.is_ascii_digit() || marks.contains(character);
    let is_numeric = |cell: &str| {
        let digits = cell.trim().trim_start_matches(['+', '-']);
        !digits.is_empty() && digits.chars().all(is_digit_or(".,"))
    };
    let names = || (0..header.cells.len()).map(|column| (column, header.cell(column)));
    let named = || names().filter(|(_, name)| !name.is_empty());
    if above.len() > below.len() + 1 && above.len() > 3 {
        let cause = format!("this row has {} cells, but the rows above it have one", header.cells.len());
        return Err(header.error(&format!("{cause}. {}", quoting_advice(delimiter))));
    }
    // A word or two directly above the header may be the real header, with unnamed columns or only one. It is
    // certainly a title only if the header has a name above a number.
    if let Some(title) = above.last()
        && title.line + 1 == header.line
        && title.cell(0).split_whitespace().count() <= 2
        && !named().any(|(column, name)| {
            !is_numeric(name) && below.first().is_some_and(|first| is_numeric(first.cell(column)))
        })
    {
        let advice =
            "Put an empty row below a title, or else name every column and put cells with delimiters in quotes";
        return Err(title.error(&format!("this row may be a title or the header. {advice}")));
    }
    let mut numbering = Numbering::default();
    if let Some((_, (_, name))) =
        named().enumerate().find(|(count, (_, name))| numbering.number(name.as_bytes()) != *count)
    {
        return Err(header.error(&format!("two columns are named {}", quoted(name, 200))));
    }
    // pandas numbers the columns of a table that has no names.
    if named().all(|(_, name)| name.chars().all(is_digit_or("+-.,")))
        && named().enumerate().any(|(count, (_, name))| name != count.to_string())
    {
        return Err(header.error("the first row of the table holds only numbers. Put a row of column names above it"));
    }
    let has_numbers = |row: &SampleRow| row.cells.iter().any(|cell| is_numeric(cell));
    match below {
        [first, second, ..]
            if has_numbers(second)
                && !has_numbers(first)
                && names().skip(1).any(|(column, name)| name.is_empty() && !first.cell(column).is_empty()) =>
        {
            Err(first.error("the header seems to go on in this row. Give each column one name, in one row"))
        }
        _ => Ok(()),
    }
}

fn quoting_advice(delimiter: u8) -> String {
    format!("Put a cell that holds {} in quotes", quoted(&char::from(delimiter).to_string(), 1))
}
