//! The engine's one model of data: Arrow record batches, with one row for each element.
//!
//! A batch has up to three columns, which [`BatchExt`] names. The `element` column holds the decoded elements, and is
//! usually a struct. A source of records can also give each element's undecoded `records`, and its `location`.
//!
//! - A [`Column`] is an Arrow array with its field. What Arrow's types do not say is in the field's metadata ([`field`]).
//! - A [`View`] reads a column of any type, and [`nodes`] lists the parts of a view by their paths.
//! - A [`Builder`] makes a column of values whose type is not known in advance.
//! - [`infer`] finds one type for the columns of many batches, and [`fit`] converts a column to a given type.
//!
//! The type of the `element` column may differ from batch to batch, as the features of `Example`s do. Batches are never
//! sliced in place, so every array starts at offset 0 and holds no values that its rows do not use.

mod builder;
mod column;
pub mod field;
pub mod field_json;
pub mod fit;
pub mod foreign;
mod gather;
pub mod infer;
pub mod nodes;
pub mod serialize;
mod unify;
mod view;

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::UInt64Type;
use arrow_array::{RecordBatch, RecordBatchOptions};
use arrow_schema::{ArrowError, Schema};
pub use builder::{Builder, Children, ListRow};
pub use column::{Column, offsets_of_rows};
pub use field::{FieldExt, Leaf, Role};
pub use gather::{Gather, concat, filter, have_one_schema, slice};
pub use view::{Cell, Form, Layout, Tensors, Values, View};

use crate::error;
use crate::error::{Error, Result};
use crate::tensor::{DType, Items};

pub const ELEMENT: &str = "element";
pub const RECORDS: &str = "records";
pub const LOCATION: &str = "location";

/// A batch whose size the user did not choose ends at this many rows or bytes. Its elements share their buffers in
/// JavaScript, so it is kept small.
pub const DEFAULT_ROWS: usize = 1024;
pub const DEFAULT_BYTES: usize = 256 << 10;

/// Every column has a slot for every row, also where the row lacks its field. If most rows have fields of their own,
/// that grows with the square of the batch's size. So a batch should end at the first number of empty slots, and is
/// refused at the second.
pub const USUAL_EMPTY_SLOTS: u64 = 1 << 18;
pub const MAX_EMPTY_SLOTS: u64 = 1 << 26;

/// Where an element is stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Location {
    /// Its position in the source, which a selection does not change.
    pub index: u64,
    /// The host's number for its file.
    pub file: u32,
    /// The number of its first record within the file, or of its line in a text file.
    pub record: Option<u64>,
    pub offset: Option<u64>,
}

/// Collects the `location` column, in which each row is the four numbers of a [`Location`].
#[derive(Default)]
pub struct Locations(Items);

impl Locations {
    const UNKNOWN: u64 = u64::MAX;

    pub fn push(&mut self, Location { index, file, record, offset }: Location) {
        let numbers = [index, file.into(), record.unwrap_or(Self::UNKNOWN), offset.unwrap_or(Self::UNKNOWN)];
        self.0.bytes.extend_from_slice(numbers.map(u64::to_le_bytes).as_flattened());
    }

    pub fn take(&mut self) -> Result<Column> {
        let rows = self.0.bytes.len() / 32;
        Ok(Column::leaf(DType::UINT64, std::mem::take(&mut self.0))?.into_tensors(&[4], rows)?.named(LOCATION))
    }
}

/// Makes a batch of columns that are named [`ELEMENT`], [`RECORDS`] or [`LOCATION`].
pub fn batch_of(rows: usize, columns: impl IntoIterator<Item = Column>) -> Result<RecordBatch> {
    let (fields, arrays): (Vec<_>, Vec<_>) = columns.into_iter().map(|column| (column.field, column.array)).unzip();
    let options = RecordBatchOptions::new().with_row_count(Some(rows));
    Ok(RecordBatch::try_new_with_options(Arc::new(Schema::new(fields)), arrays, &options)?)
}

/// The columns of the engine's batches.
pub trait BatchExt: Sized {
    fn find(&self, name: &str) -> Option<Column>;

    /// Adds a column, or replaces the one that has its name.
    fn with(&self, column: Column) -> Result<Self>;

    fn without(&self, name: &str) -> Result<Self>;

    fn location(&self, row: usize) -> Option<Location>;

    fn elements(&self) -> Result<Column> {
        self.find(ELEMENT).ok_or_else(|| error!(Unsupported, "the elements have not been decoded"))
    }

    /// The undecoded records of each element, as a vector of strings.
    fn records(&self) -> Result<Tensors> {
        match self.find(RECORDS).map(|records| records.view().form) {
            Some(Form::Tensors(records)) => Ok(records),
            _ => Err(error!(Unsupported, "the elements are not stored as records")),
        }
    }
}

impl BatchExt for RecordBatch {
    fn find(&self, name: &str) -> Option<Column> {
        columns_of(self).find(|column| column.name() == name)
    }

    fn with(&self, column: Column) -> Result<Self> {
        let others: Vec<_> = columns_of(self).filter(|other| other.name() != column.name()).collect();
        batch_of(self.num_rows(), others.into_iter().chain([column]))
    }

    fn without(&self, name: &str) -> Result<Self> {
        batch_of(self.num_rows(), columns_of(self).filter(|column| column.name() != name))
    }

    fn location(&self, row: usize) -> Option<Location> {
        let numbers =
            self.column_by_name(LOCATION)?.as_fixed_size_list_opt()?.values().as_primitive_opt::<UInt64Type>()?;
        let [index, file, record, offset] = *numbers.values().as_chunks().0.get(row)?;
        let known = |number| Some(number).filter(|number| *number != Locations::UNKNOWN);
        Some(Location { index, file: file as u32, record: known(record), offset: known(offset) })
    }
}

pub fn columns_of(batch: &RecordBatch) -> impl Iterator<Item = Column> {
    let pairs = batch.schema_ref().fields().iter().zip(batch.columns());
    pairs.map(|(field, array)| Column { field: field.clone(), array: array.clone() })
}

/// Fails if a batch would take far more memory than its values do.
pub fn check_empty_slots(slots: u64, rows: usize) -> Result<()> {
    if slots <= MAX_EMPTY_SLOTS {
        return Ok(());
    }
    let error = error!(
        Limit,
        "a batch of {rows} elements has many feature names, most of which each element lacks, and its columns would \
         take too much memory"
    );
    Err(error.with_advice("Read smaller batches, use `select`, or iterate over the elements").with_option("select"))
}

/// An error, and the row of the batch that caused it, if one did. Whoever reads the batches adds that row's location.
#[derive(Debug, PartialEq, Eq)]
pub struct RowError {
    pub row: Option<usize>,
    pub error: Error,
}

pub type RowResult<T> = std::result::Result<T, RowError>;

impl RowError {
    pub fn new(row: usize, error: Error) -> Self {
        Self { row: Some(row), error }
    }

    pub fn in_field(self, outer: &str) -> Self {
        Self { error: self.error.in_field(outer), ..self }
    }

    /// Converts the position of an item to that of the row that holds it.
    pub fn map_row(self, row_of: impl FnOnce(usize) -> usize) -> Self {
        Self { row: self.row.map(row_of), ..self }
    }
}

impl From<Error> for RowError {
    fn from(error: Error) -> Self {
        Self { row: None, error }
    }
}

impl From<ArrowError> for RowError {
    fn from(error: ArrowError) -> Self {
        Error::from(error).into()
    }
}

/// The engine builds only valid arrays, so Arrow refuses one only if its offsets would overflow.
impl From<ArrowError> for Error {
    fn from(error: ArrowError) -> Self {
        error!(Limit, "the data does not fit in one Arrow batch: {error}")
    }
}
