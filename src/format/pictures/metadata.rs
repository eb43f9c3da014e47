//! Writes the metadata in a form that Hugging Face's `imagefolder` loader reads rightly.
//!
//! The loader infers the types of each 10 MiB of `metadata.jsonl` apart, and casts them to those of the first. If they
//! differ, that fails or changes values. It also refuses NaN and the infinities, and rounds integers beyond int64.
//! In all these cases the metadata is written as Parquet, which states its types.

use std::sync::Arc;

use arrow_array::StringArray;
use arrow_schema::DataType;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use futures_lite::StreamExt;

use super::columns::rewrite;
use crate::batch::nodes::{Node, nodes};
use crate::batch::{BatchExt, Column, ELEMENT, Leaf, Tensors, View, batch_of};
use crate::dataset::Spool;
use crate::error::Result;
use crate::format::Output;
use crate::format::arrow::Stream;
use crate::format::json::plain::PlainPrinter;
use crate::numbering::Numbering;
use crate::protobuf::writer::Buffer;
use crate::tensor::{Class, Number};

const JSON_NAME: &str = "metadata.jsonl";
const PARQUET_NAME: &str = "metadata.parquet";
pub const NAMES: [&str; 2] = [JSON_NAME, PARQUET_NAME];

const BLOCK_BYTES: usize = 10 << 20;

/// The most that some lines show of a field.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Seen {
    #[default]
    Null,
    /// A struct, or a list that may be empty.
    Container,
    /// Text that the loader may take for a time.
    Date,
    Value,
    /// NaN, an infinity, or an integer beyond int64.
    BeyondJson,
}

pub struct Metadata {
    output: Output,
    /// The file's name depends on all the lines, so they wait here.
    lines: Spool,
    paths: Numbering,
    /// What each block of the JSON lines has shown of each path.
    blocks: Vec<Vec<Seen>>,
    block_bytes: usize,
}

impl Metadata {
    pub fn new(output: Output) -> Self {
        let lines = Spool::new(&output.host);
        Self { output, lines, paths: Numbering::default(), blocks: Vec::new(), block_bytes: usize::MAX }
    }

    /// The columns must have the same types each time.
    pub async fn add(&mut self, columns: Vec<Column>, rows: usize) -> Result<()> {
        let lines = Column::structure(None, columns, rows, None)?.named(ELEMENT).view();
        let (printer, nodes, mut text) = (PlainPrinter::of_table(&lines)?, nodes(&lines), Buffer::default());
        let numbers: Vec<_> = nodes.iter().map(|node| self.paths.number(node.path.as_bytes())).collect();
        for row in 0..rows {
            if self.block_bytes > BLOCK_BYTES {
                self.blocks.push(vec![Seen::Null; numbers.iter().max().map_or(0, |last| last + 1)]);
                self.block_bytes = 0;
            }
            text.0.clear();
            printer.print(row, &mut text)?;
            self.block_bytes += text.0.len() + 1;
            let last = self.blocks.len() - 1;
            for (node, number) in nodes.iter().zip(&numbers) {
                let seen = &mut self.blocks[last][*number];
                *seen = seen_in(node, row).max(*seen);
            }
        }
        self.lines.push(batch_of(rows, [lines.column.clone()])?).await
    }

    pub async fn write(self) -> Result<()> {
        let fits_json = match &self.blocks[..] {
            blocks if blocks.iter().flatten().any(|seen| *seen == Seen::BeyondJson) => false,
            [first, others @ ..] => others.iter().all(|block| block == first && !first.contains(&Seen::Date)),
            [] => true,
        };
        if fits_json { self.write_json().await } else { self.write_parquet().await }
    }

    async fn write_json(self) -> Result<()> {
        let (mut batches, mut text) = (self.lines.into_batches(), Buffer::default());
        while let Some(batch) = batches.try_next().await? {
            self.output.append(JSON_NAME, &mut text.0).await;
            let printer = PlainPrinter::of_table(&batch.elements()?.view())?;
            (0..batch.num_rows()).try_for_each(|row| printer.print(row, &mut text).and_then(|()| text.raw(b"\n")))?;
        }
        self.output.end(JSON_NAME, &mut text.0).await;
        Ok(())
    }

    async fn write_parquet(self) -> Result<()> {
        let (mut batches, mut file) = (self.lines.into_batches(), None);
        let is_beyond_json = |number: usize| self.blocks.iter().any(|block| block[number] == Seen::BeyondJson);
        let mut with_text = |column: Column, path: &str| match column.field.data_type() {
            DataType::UInt64 if !self.paths.get(path.as_bytes()).is_some_and(is_beyond_json) => Ok(Some(column)),
            DataType::UInt64 | DataType::Binary => as_text(&column.view()).map(Some),
            _ => Ok(Some(column)),
        };
        while let Some(batch) = batches.try_next().await? {
            let columns: Vec<_> =
                rewrite(batch.elements()?, "", &mut with_text)?.iter().flat_map(Column::children).collect();
            let table = batch_of(batch.num_rows(), columns)?;
            let stream = match &mut file {
                Some(stream) => stream,
                None => file.insert(Stream::new(table.schema_ref(), self.output.clone(), PARQUET_NAME.to_owned())?),
            };
            stream.write(&table).await?;
        }
        if let Some(stream) = file { stream.end().await } else { Ok(()) }
    }
}

fn seen_in(node: &Node, row: usize) -> Seen {
    let of_value = |position| {
        let values = &node.tensors()?.values;
        Some(match (values.leaf.dtype.class(), values.get(position)) {
            (Class::Bytes, text) if values.leaf.is_text && starts_with_date(text) => Seen::Date,
            (Class::Float | Class::Unsigned, _) => match values.number(position) {
                Number::Float(float) if !float.is_finite() => Seen::BeyondJson,
                Number::Integer(integer) if integer > i64::MAX.into() => Seen::BeyondJson,
                _ => Seen::Value,
            },
            _ => Seen::Value,
        })
    };
    let without_values = if node.is_present(row) { Seen::Container } else { Seen::Null };
    node.positions(row).filter_map(of_value).max().unwrap_or(without_values)
}

fn starts_with_date(text: &[u8]) -> bool {
    let fits = |(byte, wanted): (&u8, &u8)| if *wanted == b'-' { byte == wanted } else { byte.is_ascii_digit() };
    text.len() >= 10 && text.iter().zip(b"0000-00-00").all(fits)
}

/// Bytes become base64, as in the JSON lines, and integers become decimal.
fn as_text(view: &View) -> Result<Column> {
    let Some(Tensors { values, .. }) = view.tensors() else { return Ok(view.column.clone()) };
    let text_of = |row| match values.offsets {
        Some(_) => STANDARD.encode(values.get(row)),
        None => values.number(row).to_string(),
    };
    let texts: StringArray = (0..view.len()).map(|row| view.is_valid(row).then(|| text_of(row))).collect();
    Ok(Column::new(Leaf::TEXT.field().with_name(view.name()), Arc::new(texts)))
}
