//! Writes elements as CSV. Each leaf is a column, and a cell with more than one value contains JSON.

use std::collections::HashMap;

use arrow_array::RecordBatch;
use arrow_schema::{DataType, Field};

use super::print::{CellPrinter, print_text};
use crate::batch::field::SPEC;
use crate::batch::foreign::with_times_as_text;
use crate::batch::infer::{alternatives, innermost, is_single_feature};
use crate::batch::{BatchExt, FieldExt, Role, RowError, RowResult, Values, View};
use crate::dataset::Dataset;
use crate::error;
use crate::error::Result;
use crate::format::table::VALUE;
use crate::format::{Encoded, EncodedRows, Input, Output, Setup, Sink, WriteOptions, Writing};
use crate::protobuf::writer::Buffer;
use crate::source::Pending;
use crate::tensor::spec::Spec;

const FLUSH_BYTES: usize = 256 << 10;

/// A spec gives the columns. Otherwise the elements may differ in their fields.
pub fn input(dataset: &Dataset, _options: &WriteOptions) -> Result<Input> {
    fn is_open(field: &Field) -> bool {
        matches!(field.role(), Some(Role::Features | Role::Object)) || field.children().iter().any(|each| is_open(each))
    }
    let declared = dataset.declared()?;
    let is_unknown = *declared.data_type() == DataType::Null && declared.entry(SPEC).is_none();
    Ok(if is_unknown || is_open(&declared) { Input::SchemaOfStart } else { Input::Elements })
}

pub fn create(Setup { output, schema, dataset, options, .. }: Setup) -> Result<Box<dyn Sink>> {
    let (mut root, mut paths) = (Node::default(), Vec::new());
    let has_spec = dataset.source.describe().has_spec || schema.entry(SPEC).is_some();
    if has_spec || *schema.data_type() != DataType::Null {
        root.add(&schema, None, dataset.has_messages(), &mut paths);
    }
    let (escapes_formulas, mut text, mut uses) =
        (options.escape_formulas != Some(false), Buffer::default(), HashMap::new());
    for (column, path) in paths.iter().enumerate() {
        let uses = uses.entry(path).and_modify(|uses| *uses += 1).or_insert(1);
        let name = if *uses == 1 { path.clone() } else { format!("{path} ({uses})") };
        print_text(&name, false, escapes_formulas, &mut text)?;
        text.raw(if column + 1 < paths.len() { b"," } else { b"\n" })?;
    }
    let filler_column = root.first_number_column();
    Ok(Box::new(Csv {
        output,
        root,
        columns: paths.len(),
        filler_column,
        escapes_formulas,
        has_spec,
        text,
        written: 0,
    }))
}

/// One part of the elements. It has both a column and children if it is a leaf in only some of them.
#[derive(Default)]
struct Node {
    column: Option<usize>,
    /// Whether it is a feature that always has one value, which is written without brackets.
    is_single: bool,
    /// A component of a spec is one cell, whatever its values hold. So is an object that never has a key.
    is_component: bool,
    /// Whether its cells are numbers or booleans.
    is_number: bool,
    children: HashMap<String, Node>,
}

/// Whether the fields of a struct have columns of their own.
fn has_columns(field: &Field) -> bool {
    matches!(field.data_type(), DataType::Struct(_)) && !field.role().is_some_and(Role::is_wrapper)
}

impl Node {
    fn first_number_column(&self) -> Option<usize> {
        self.children.values().filter_map(Self::first_number_column).chain(self.column.filter(|_| self.is_number)).min()
    }

    /// Adds the path of each new column to `paths`. The whole element has no path.
    fn add(&mut self, field: &Field, path: Option<&str>, is_message: bool, paths: &mut Vec<String>) {
        let types = alternatives(field);
        let is_empty_object = field.role() == Some(Role::Object) && field.children().is_empty();
        let is_component = is_empty_object && path.is_some() && !is_message
            || field.entry(SPEC).is_some() && !matches!(field.declared_spec(), Some(Spec::Tuple(_) | Spec::Dict(..)));
        self.is_component = is_component;
        let value = if self.is_single { innermost(field) } else { field }.data_type();
        self.is_number = value.is_numeric() || *value == DataType::Boolean;
        // A field that no message sets has no column.
        let is_null = types.is_empty() && !is_message;
        if is_null || is_component || !types.iter().all(|each| has_columns(each)) {
            self.column.get_or_insert_with(|| {
                paths.push(path.unwrap_or(VALUE).to_owned());
                paths.len() - 1
            });
        }
        for parent in types.into_iter().filter(|each| has_columns(each) && !is_component) {
            for child in parent.children() {
                let node = self.children.entry(child.name().clone()).or_default();
                node.is_single = is_single_feature(parent, child);
                node.add(child, Some(&parent.path_to(path.unwrap_or(""), child.name())), is_message, paths);
            }
        }
    }
}

/// The views of one batch that fill each column.
struct Cells<'a> {
    columns: Vec<Vec<CellPrinter<'a>>>,
    /// The first row with a value that has no column, and its path.
    late: Option<(usize, String)>,
}

impl<'a> Cells<'a> {
    fn add(&mut self, view: &'a View, node: Option<&Node>, path: &str) {
        let column = node.and_then(|node| node.column);
        for each in view.alternatives() {
            let field = &each.column.field;
            if has_columns(field) && !node.is_some_and(|node| node.is_component) {
                for child in each.children() {
                    self.add(
                        child,
                        node.and_then(|node| node.children.get(child.name())),
                        &field.path_to(path, child.name()),
                    );
                }
            } else if let Some(column) = column {
                self.columns[column].push(CellPrinter::new(each, node.is_some_and(|node| node.is_single)));
            } else if let Some(row) = each.valid_rows().next()
                && self.late.as_ref().is_none_or(|(first, _)| row < *first)
            {
                self.late = Some((row, path.to_owned()));
            }
        }
    }
}

struct Csv {
    output: Output,
    root: Node,
    columns: usize,
    /// Where a row with no values gets `""`. Among numbers, that is still a missing value.
    filler_column: Option<usize>,
    escapes_formulas: bool,
    /// Without one, a file with no records has no header, since nothing shows what they would be.
    has_spec: bool,
    text: Buffer,
    written: usize,
}

impl Csv {
    fn cells<'a>(&self, elements: &'a View) -> Cells<'a> {
        let mut cells = Cells { columns: (0..self.columns).map(|_| Vec::new()).collect(), late: None };
        cells.add(elements, Some(&self.root), "");
        cells
    }

    /// Ends a batch, of which `rows` have been printed.
    fn end_batch(&mut self, cells: Cells, rows: usize) -> RowResult<()> {
        self.written += rows;
        let Some((_, path)) = cells.late else { return Ok(()) };
        let error = error!(
            Unsupported,
            "it first appears in element {}, after the CSV header was written, and would be lost", self.written
        );
        let advice = "Export from a file rather than a stream, select the fields, or use JSON lines";
        Err(error.in_field(&path).with_advice(advice).into())
    }

    fn print_row(&self, cells: &Cells, row: usize, text: &mut Buffer) -> Result<()> {
        let start = text.0.len();
        for (column, candidates) in cells.columns.iter().enumerate() {
            if column > 0 {
                text.raw(b",")?;
            }
            if let Some(cell) = candidates.iter().find(|cell| cell.has(row)) {
                cell.print(row, self.escapes_formulas, text)?;
            }
        }
        // CSV readers skip a line that is blank or has only commas, so such a row gets one cell.
        if text.0.len() - start == self.columns.saturating_sub(1) {
            let (column, filler) = self.filler_column.map_or((0, super::NO_VALUES), |column| (column, "\"\""));
            text.0.truncate(start + column);
            text.raw(filler.as_bytes())?;
            (column + 1..self.columns).try_for_each(|_| text.raw(b","))?;
        }
        text.raw(b"\n")
    }
}

impl Sink for Csv {
    fn write<'a>(&'a mut self, batch: &'a RecordBatch) -> Writing<'a> {
        Box::pin(async {
            let elements = with_times_as_text(batch.elements()?)?.view();
            let (cells, mut text) = (self.cells(&elements), std::mem::take(&mut self.text));
            let rows = cells.late.as_ref().map_or(elements.len(), |(row, _)| *row);
            for row in 0..rows {
                self.print_row(&cells, row, &mut text).map_err(|error| RowError::new(row, error))?;
                // A reader sees each batch at once, since the next may be slow to come, or may fail.
                if text.0.len() >= FLUSH_BYTES || row + 1 == rows {
                    self.output.append("", &mut text.0).await;
                }
            }
            self.text = text;
            self.end_batch(cells, rows)
        })
    }

    fn encoder_settings(&self) -> Option<String> {
        Some(String::new())
    }

    fn encode(&mut self, batch: &RecordBatch) -> RowResult<Encoded> {
        let elements = with_times_as_text(batch.elements()?)?.view();
        let cells = self.cells(&elements);
        let rows = EncodedRows::new(elements.len(), &mut |text, row| self.print_row(&cells, row, text))?;
        self.end_batch(cells, elements.len()).map(|()| rows.into())
    }

    fn write_encoded<'a>(&'a mut self, rows: &'a Values) -> Writing<'a> {
        Box::pin(async {
            self.text.raw(&rows.bytes)?;
            self.output.append("", &mut self.text.0).await;
            Ok(())
        })
    }

    fn close(mut self: Box<Self>) -> Pending<'static, ()> {
        Box::pin(async move {
            if !self.has_spec && self.columns == 1 && self.root.column.is_some() {
                self.text.0.clear();
            }
            self.output.end("", &mut self.text.0).await;
            Ok(())
        })
    }
}
