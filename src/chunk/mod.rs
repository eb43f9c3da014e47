//! The chunk stage: collects consecutive elements as columns, which are passed to JavaScript in one call.
//!
//! A [`ChunkBuilder`] feeds elements to a decoder and tracks how much they take. [`buffer`] serializes the result.

pub mod buffer;

use crate::container::{Place, Records};
use crate::decode::{Bytes, ColumnPart, Content, Decoder, ElementState, RecordError};
use crate::error::Error;
use crate::tensor::budget::Budget;
use crate::tensor::{DType, Items, Tensor, Value};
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
    /// It is set if the chunks hold the records as they are stored.
    stored: Option<Box<Stored>>,
}

struct Stored {
    /// The file, the record number and the offset of each row, as `float64`s, with NaN for what is unknown.
    places: Items,
    /// Decodes each element first, only to see whether it is valid.
    validator: Option<ChunkBuilder>,
}

impl ChunkBuilder {
    pub fn new(decoder: Box<dyn Decoder>, element_limit: u64) -> Self {
        Self { decoder, element_limit, rows: 0, bytes: 0, bytes_at_last_part: 0, stored: None }
    }

    /// Collects undecoded records, and their places in a second column. `js/chunk/record-chunk.ts` is the other side.
    pub fn for_records(validator: Option<Self>) -> Self {
        let stored = Some(Box::new(Stored { places: Items::default(), validator }));
        Self { stored, ..Self::new(Bytes.decoder(None), u64::MAX) }
    }

    /// Prepares a chunk whose elements are decoded only to see whether they are valid, and are then thrown away.
    pub fn scratch(&mut self) -> &mut Self {
        if self.has_default_size() {
            self.take();
        }
        self
    }

    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    pub fn needs_places(&self) -> bool {
        self.stored.is_some()
    }

    /// Notes the place of the row that was added last.
    pub fn push_place(&mut self, Place { file, record, offset }: Place) {
        let Some(stored) = &mut self.stored else { return };
        for number in [Some(file.id.into()), record, offset] {
            stored.places.bytes.extend_from_slice(&number.map_or(f64::NAN, |number| number as f64).to_le_bytes());
        }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Whether a chunk that is not a batch should end. It is kept small, because its elements share their buffers.
    pub fn has_default_size(&self) -> bool {
        self.rows >= 1024 || self.bytes >= 256 << 10
    }

    /// Adds a row, and returns anything that the user should be warned of. After an error, nothing has been added.
    #[inline(always)]
    pub fn push(&mut self, records: Records) -> Result<Option<Error>, RecordError> {
        let mut element = ElementState { budget: Budget::new(self.element_limit), warning: None };
        if let Some(validator) = self.stored.as_mut().and_then(|stored| stored.validator.as_mut()) {
            element.warning = validator.validate(records)?;
        }
        self.decoder.push(records, self.rows, &mut element)?;
        self.rows += 1;
        self.bytes += element.budget.spent();
        Ok(element.warning)
    }

    #[inline(never)]
    fn validate(&mut self, records: Records) -> Result<Option<Error>, RecordError> {
        self.scratch().push(records)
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
        let mut columns = self.decoder.take(std::mem::take(&mut self.rows));
        if let Some(stored) = &mut self.stored {
            columns.push(Value::Tensor(Tensor::vector(DType::FLOAT64, std::mem::take(&mut stored.places))));
        }
        Value::List(columns)
    }

    pub fn final_warnings(&self) -> Vec<Warning> {
        self.decoder.final_warnings()
    }
}
