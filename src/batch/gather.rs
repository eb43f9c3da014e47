//! Copies chosen rows to a new batch. Arrow's own kernels would double the size of the WebAssembly module.

use std::ops::Range;

use arrow_array::{Array, RecordBatch, StructArray, make_array};
use arrow_buffer::BooleanBuffer;
use arrow_data::ArrayData;
use arrow_data::transform::MutableArrayData;

use super::unify::join;
use super::{Column, batch_of, columns_of};
use crate::error::Result;

/// One or more batches of one schema, from which rows can be copied many times.
pub struct Gather(Vec<ArrayData>);

impl Gather {
    pub fn new(batches: &[RecordBatch]) -> Self {
        Self(batches.iter().map(|batch| StructArray::from(batch.clone()).into_data()).collect())
    }

    /// Each pick is the position of a batch, and some of its rows. `rows` is how many they are in all.
    pub fn take(&self, rows: usize, picks: impl IntoIterator<Item = (usize, Range<usize>)>) -> Result<RecordBatch> {
        let mut output = MutableArrayData::try_new(self.0.iter().collect(), false, rows)?;
        for (batch, Range { start, end }) in picks {
            output.try_extend(batch, start, end)?;
        }
        Ok(arrow_array::cast::as_struct_array(&make_array(output.freeze())).into())
    }
}

pub fn filter(batch: &RecordBatch, kept: &BooleanBuffer) -> Result<RecordBatch> {
    match kept.count_set_bits() {
        rows if rows == batch.num_rows() => Ok(batch.clone()),
        rows => {
            Gather::new(std::slice::from_ref(batch)).take(rows, kept.set_slices().map(|(start, end)| (0, start..end)))
        }
    }
}

pub fn slice(batch: &RecordBatch, rows: Range<usize>) -> Result<RecordBatch> {
    if rows.len() == batch.num_rows() {
        return Ok(batch.clone());
    }
    Gather::new(std::slice::from_ref(batch)).take(rows.len(), [(0, rows)])
}

pub fn have_one_schema(batches: &[RecordBatch]) -> bool {
    batches.is_sorted_by(|a, b| a.schema_ref() == b.schema_ref())
}

/// Joins one or more batches. If their types differ, the result has one that holds them all.
pub fn concat(batches: &[RecordBatch]) -> Result<RecordBatch> {
    if let [only] = batches {
        return Ok(only.clone());
    }
    if !have_one_schema(batches) {
        let pack = |batch: &RecordBatch| Column::structure(None, columns_of(batch).collect(), batch.num_rows(), None);
        let joined = join(&batches.iter().map(pack).collect::<Result<Vec<_>>>()?)?;
        return batch_of(joined.len(), joined.children());
    }
    let picks = batches.iter().map(|batch| 0..batch.num_rows()).enumerate();
    Gather::new(batches).take(batches.iter().map(RecordBatch::num_rows).sum(), picks)
}
