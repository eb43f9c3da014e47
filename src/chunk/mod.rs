//! The chunk stage: collects consecutive elements as columns, which are passed to JavaScript in one call.
//!
//! A [`ChunkBuilder`] feeds elements to a decoder and tracks how much they take. [`buffer`] serializes the result.

pub mod buffer;

use crate::container::Records;
use crate::decode::{ColumnPart, Decoder, ElementState, RecordError};
use crate::error::Error;
use crate::tensor::Value;
use crate::tensor::budget::Budget;
use crate::warning::Warning;

/// Large columns are passed on in parts of about this size, which fits in the processor's cache.
const PART_BYTES: u64 = 128 << 10;

pub struct ChunkBuilder {
    decoder: Box<dyn Decoder>,
    element_limit: u64,
    rows: usize,
    bytes: u64,
    /// The value of `bytes` when the decoder last had no part to give.
    bytes_at_last_part: u64,
}

impl ChunkBuilder {
    pub fn new(decoder: Box<dyn Decoder>, element_limit: u64) -> Self {
        Self { decoder, element_limit, rows: 0, bytes: 0, bytes_at_last_part: 0 }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Whether a chunk that is not a batch should end. It is kept small, because its elements share their buffers.
    pub fn has_default_size(&self) -> bool {
        self.rows >= 1024 || self.bytes >= 256 << 10
    }

    /// Adds a row, and returns anything that the user should be warned of. After an error, nothing has been added.
    #[inline]
    pub fn push(&mut self, records: Records) -> Result<Option<Error>, RecordError> {
        let mut element = ElementState { budget: Budget::new(self.element_limit), warning: None };
        self.decoder.push(records, self.rows, &mut element)?;
        self.rows += 1;
        self.bytes += element.budget.spent();
        Ok(element.warning)
    }

    /// Removes and returns the next part of a large column, once enough has been added.
    #[inline]
    pub fn take_part(&mut self, batch_size: usize) -> Option<ColumnPart> {
        if self.bytes - self.bytes_at_last_part < PART_BYTES {
            return None;
        }
        let part = self.decoder.take_part(batch_size);
        if part.is_none() {
            self.bytes_at_last_part = self.bytes;
        }
        part
    }

    /// Removes the rows so far, and returns them as a list of columns.
    pub fn take(&mut self) -> Value {
        (self.bytes, self.bytes_at_last_part) = (0, 0);
        Value::List(self.decoder.take(std::mem::take(&mut self.rows)))
    }

    pub fn final_warnings(&self) -> Vec<Warning> {
        self.decoder.final_warnings()
    }
}
