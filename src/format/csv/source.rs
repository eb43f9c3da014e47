//! Recognises CSV files, and settles their columns. The files may differ in their delimiters and their columns.

use std::cell::{Cell, RefCell, RefMut};
use std::rc::Rc;

use super::CSV;
use super::column::{Example, Sort, Tally};
use super::decode::{Columns, Settled};
use super::table::{SAMPLE_LINES, Table};
use crate::container::Dialect;
use crate::container::file_type::is_text;
use crate::dataset::{from_json, to_json};
use crate::error::{Error, Result};
use crate::format::text::{self, BYTE_ORDER_MARK, Inspector, Row, Schema, Syntax, TextSource};
use crate::format::{Candidate, Reader};
use crate::layout::{Options, RowsFor};
use crate::numbering::Numbering;
use crate::source::Entry;
use crate::tensor::DType;
use crate::{bail, error};

pub const READER: Reader = Reader {
    recognizes,
    open: |input| {
        Box::pin(async {
            if input.options.spec.is_some() {
                let error = error!(InvalidArgument, "`spec` applies to JSON lines, but not to CSV");
                return Err(error.with_option("spec"));
            }
            let (options, entries) = (input.options.clone(), input.entries.clone());
            TextSource::open(
                CSV.name,
                input,
                Rc::new(Csv { options, entries, tables: RefCell::default(), decimal_mark: Cell::new(None) }),
                None,
            )
        })
    },
};

/// A stream has no name to go by, so it is CSV if it is text with a delimiter in its first line.
fn recognizes(input: &Candidate) -> bool {
    let start = input.head.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&input.head);
    let has_delimiter = start.iter().take_while(|byte| **byte != b'\n').any(|byte| b",;\t".contains(byte));
    let is_stream = input.entries.first().is_some_and(|entry| entry.once);
    input.has_extension(&["csv", "tsv"]) && text::may_be_text(start)
        || is_stream && has_delimiter && is_text(start) && !b"<{[ \t".contains(&start[0])
}

pub struct Csv {
    pub options: Options,
    entries: Vec<Entry>,
    /// By the host's numbers for the files, once their headers have been read.
    tables: RefCell<Vec<Option<Table>>>,
    decimal_mark: Cell<Option<u8>>,
}

impl Csv {
    pub fn table(&self, file: u32) -> RefMut<'_, Table> {
        RefMut::map(self.tables.borrow_mut(), |tables| {
            tables[file as usize].as_mut().expect("a header comes before its rows")
        })
    }

    /// The name of each column of a file, and whether the header gave it.
    pub fn names(&self, file: u32) -> Vec<(String, bool)> {
        let name = |(position, name): (usize, &String)| match name.as_str() {
            "" => (format!("column_{}", position + 1), false),
            _ => (super::decode::without_apostrophe(name).to_owned(), true),
        };
        self.table(file).names.iter().enumerate().map(name).collect()
    }

    fn locate(&self, (example, error): (&Example, Error)) -> Error {
        let file = self.entries.iter().find(|entry| entry.id == example.file);
        error.in_file(file.map_or("", |file| &file.path)).at_line(example.line)
    }
}

impl Syntax for Csv {
    fn lacks_header(&self, file: u32) -> bool {
        self.tables.borrow().get(file as usize).is_none_or(Option::is_none)
    }

    fn import(self: Rc<Self>, schema: &str) -> Result<Rc<dyn Schema>> {
        Ok(Rc::new(Columns::import(self, schema)?))
    }

    fn read_header(&self, file: u32, lines: &[u8], is_all: bool) -> Result<Option<usize>> {
        let (mut tables, file) = (self.tables.borrow_mut(), file as usize);
        if tables.len() <= file {
            tables.resize_with(file + 1, || None);
        }
        if tables[file].is_none() && (is_all || text::count_line_breaks(lines) >= SAMPLE_LINES as u64) {
            tables[file] = Some(Table::find(lines)?);
        }
        Ok(tables[file]
            .as_ref()
            .map(|table| table.header_bytes)
            .filter(|length| *length <= lines.len() || is_all)
            .map(|length| length.min(lines.len())))
    }

    fn measure_row(&self, file: u32, bytes: &[u8]) -> Option<(usize, u64)> {
        self.table(file).splitter().measure_row(bytes)
    }

    fn is_blank(&self, row: Row) -> bool {
        self.table(row.file).splitter().is_blank(row.bytes)
    }

    fn inspector(self: Rc<Self>) -> Box<dyn Inspector> {
        Box::new(Tallies { csv: self, columns: Vec::new(), by_name: Numbering::default(), current: None })
    }

    fn dialect(&self, file: u32) -> Option<Dialect> {
        let mut tables = self.tables.borrow_mut();
        let table = tables.get_mut(file as usize)?.as_mut()?;
        Some(Dialect {
            delimiter: table.splitter().delimiter.into(),
            decimal_mark: self.decimal_mark.get().unwrap_or(b'.').into(),
            lines_above_header: table.header_line.saturating_sub(1),
        })
    }
}

struct Tallies {
    csv: Rc<Csv>,
    /// Each has its name, and says whether a header gave that.
    columns: Vec<(String, bool, Tally)>,
    by_name: Numbering,
    /// The latest file, and the position of each of its columns among all.
    current: Option<(u32, Vec<usize>)>,
}

impl Tallies {
    fn positions_in(&mut self, file: u32) -> Vec<usize> {
        self.csv.names(file).into_iter().map(|(name, is_named)| self.position_of(name, is_named)).collect()
    }

    fn position_of(&mut self, name: String, is_named: bool) -> usize {
        let position = self.by_name.number(name.as_bytes());
        if position == self.columns.len() {
            self.columns.push((name, is_named, Tally::default()));
        }
        position
    }

    /// Semicolons are the delimiter where a point may separate thousands.
    fn decimal_mark(&self, delimiter: u8) -> Option<u8> {
        let uses =
            |sort| self.columns.iter().any(|(.., tally)| tally.dtype() != DType::STRING && tally.first(sort).is_some());
        match delimiter {
            _ if delimiter != b',' && uses(Sort::Comma) => Some(b','),
            _ if delimiter != b';' || uses(Sort::Point) => Some(b'.'),
            _ => None,
        }
    }
}

impl Inspector for Tallies {
    fn add(&mut self, row: Row) -> Result<()> {
        if self.current.as_ref().is_none_or(|(file, _)| *file != row.file) {
            self.current = Some((row.file, self.positions_in(row.file)));
        }
        let positions = self.current.as_ref().map_or(&[][..], |(_, positions)| positions);
        let (mut table, finds_rounding) = (self.csv.table(row.file), self.csv.options.rows_for.is_some());
        let (delimiter, quotes_mark_text) = (table.splitter().delimiter, table.quotes_mark_text);
        table.each_cell(row.bytes, |column, cell| {
            let is_marked = cell.is_quoted && quotes_mark_text;
            self.columns[positions[column]].2.add(cell.trimmed(), is_marked, row, delimiter, finds_rounding);
            Ok(())
        })
    }

    fn findings(&mut self) -> Result<String> {
        to_json(&self.columns)
    }

    fn absorb(&mut self, findings: &str) -> Result<()> {
        for (name, is_named, tally) in from_json::<Vec<(String, bool, Tally)>>(findings)? {
            let position = self.position_of(name, is_named);
            self.columns[position].2.merge(tally);
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<Rc<dyn Schema>> {
        let csv = self.csv.clone();
        let files: Vec<_> = csv.entries.iter().map(|entry| entry.id).filter(|file| !csv.lacks_header(*file)).collect();
        // A file that has no rows still has its columns, but a column with no name is kept only if it has values.
        files.iter().for_each(|file| drop(self.positions_in(*file)));
        self.columns.retain(|(_, is_named, tally)| *is_named || tally.first(Sort::Any).is_some());
        let (declarations, rows_for) = (&csv.options.declared_fields, csv.options.rows_for);
        let names: Vec<_> = self.columns.iter().map(|(name, ..)| name.as_str()).collect();
        if let Some((unknown, ..)) =
            declarations.iter().find(|(name, ..)| !names.is_empty() && !names.contains(&name.as_str()))
        {
            let error = error!(InvalidArgument, "there is no such column. The columns are {}", names.join(", "));
            return Err(error.in_field(unknown).in_field("features"));
        }
        let mark = files.first().and_then(|file| self.decimal_mark(csv.table(*file).splitter().delimiter));
        csv.decimal_mark.set(mark);
        let (mut columns, mut doubts) = (Vec::new(), Vec::new());
        for (name, _, tally) in &self.columns {
            let declared = declarations.iter().find(|(declared, ..)| declared == name);
            let dtype = match (declared, tally.dtype(), rows_for) {
                (Some((_, dtype, _)), ..) => *dtype,
                (_, DType::FLOAT64, Some(_)) => DType::FLOAT32,
                (_, inferred, _) => inferred,
            };
            let shape: Vec<_> = match declared.and_then(|(.., shape)| shape.as_ref()) {
                Some(sizes) if sizes.iter().any(|size| size.unwrap_or(1) != 1) => bail!(
                    InvalidArgument,
                    "a cell of the column {name} holds one value, which does not fill the declared shape"
                ),
                Some(sizes) if !sizes.is_empty() => vec![1; sizes.len()],
                _ => vec![1; usize::from(rows_for == Some(RowsFor::Tfrecord))],
            };
            let inferred = |example: Option<&Example>| example.filter(|_| declared.is_none()).cloned();
            doubts.extend(tally.stray(name).filter(|_| declared.is_none()).map(|stray| csv.locate(stray)));
            columns.push(Settled {
                name: name.clone(),
                dtype,
                first_text: inferred(tally.obstacle().or(tally.first(Sort::Code)).filter(|_| tally.has_numbers())),
                first_rounded: inferred(tally.first(Sort::Rounded).filter(|_| dtype == DType::FLOAT32)),
                shape,
                is_declared: declared.is_some(),
                has_text: tally.first(Sort::Text).or(tally.first(Sort::Code)).is_some(),
                failure: (tally.ambiguity(name, mark, declared.is_some()).filter(|_| dtype != DType::STRING))
                    .map(|found| csv.locate(found)),
            });
        }
        Ok(Rc::new(Columns { csv, columns, doubts }))
    }
}
