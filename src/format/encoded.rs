//! What a sink makes of a batch on one thread, for the same sink on another thread to write.

use arrow_array::RecordBatch;

use crate::batch::{BatchExt, Column, RECORDS, RowError, RowResult, Values, batch_of};
use crate::error;
use crate::error::Result;
use crate::protobuf::writer::Buffer;
use crate::tensor::{DType, Items};

/// Something that the first element to have it settles for all the others, such as the kind of a feature, and how one
/// batch would settle it.
pub type Decision = (String, String);

pub struct Encoded {
    pub rows: EncodedRows,
    /// The rows are used only if all batches decide alike.
    pub decisions: Vec<Decision>,
}

/// The bytes of each row.
pub struct EncodedRows(Items);

impl EncodedRows {
    /// `write` appends the bytes of a row.
    pub fn new(rows: usize, write: &mut dyn FnMut(&mut Buffer, usize) -> Result<()>) -> RowResult<Self> {
        let (mut bytes, mut ends) = (Buffer::default(), Vec::with_capacity(rows));
        for row in 0..rows {
            write(&mut bytes, row).map_err(|error| RowError::new(row, error))?;
            let end = i32::try_from(bytes.0.len()).map_err(|_| error!(Limit, "the encoded batch is too large"))?;
            ends.push(end as u32);
        }
        Ok(Self(Items { bytes: bytes.0, ends }))
    }

    pub fn into_batch(self) -> Result<RecordBatch> {
        batch_of(self.0.ends.len(), [Column::leaf(DType::STRING, self.0)?.named(RECORDS)])
    }

    /// The rows of a batch that [`EncodedRows::into_batch`] made.
    pub fn of(batch: &RecordBatch) -> Result<Values> {
        Ok(batch.records()?.values)
    }
}

impl From<EncodedRows> for Encoded {
    fn from(rows: EncodedRows) -> Self {
        Self { rows, decisions: Vec::new() }
    }
}
