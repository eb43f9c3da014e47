//! Collects consecutive elements in a batch, and tracks how much they take.

use arrow_array::RecordBatch;

use super::{Bytes, ColumnPart, Content, Decoder, ElementState, RecordError};
use crate::batch::{DEFAULT_BYTES, DEFAULT_ROWS, ELEMENT, Location, Locations, MAX_EMPTY_SLOTS, RECORDS, batch_of};
use crate::container::{Place, Records};
use crate::error::{Error, Result};
use crate::tensor::budget::Budget;
use crate::warning::Warning;

/// Large columns are passed on in parts of about this size, which fits in the processor's cache.
const PART_BYTES: u64 = 128 << 10;

pub struct BatchBuilder {
    decoder: Box<dyn Decoder>,
    element_limit: u64,
    rows: usize,
    bytes: u64,
    /// The value of `bytes` when the decoder last had no part to give.
    bytes_at_last_part: u64,
    /// It is set if the batches hold the records as they are stored.
    stored: Option<Box<Stored>>,
}

struct Stored {
    records_per_element: usize,
    locations: Locations,
    next_index: u64,
    /// Decodes each element first, only to see whether it is valid.
    validator: Option<BatchBuilder>,
}

impl BatchBuilder {
    pub fn new(decoder: Box<dyn Decoder>, element_limit: u64) -> Self {
        Self { decoder, element_limit, rows: 0, bytes: 0, bytes_at_last_part: 0, stored: None }
    }

    /// Collects undecoded records and their locations. The first element gets the index `first_index`.
    pub fn for_records(records_per_element: usize, first_index: u64, validator: Option<Self>) -> Self {
        let stored =
            Stored { records_per_element, locations: Locations::default(), next_index: first_index, validator };
        Self { stored: Some(Box::new(stored)), ..Self::new(Bytes.decoder(None), u64::MAX) }
    }

    /// Prepares a batch whose elements are decoded only to see whether they are valid, and are then thrown away.
    pub fn scratch(&mut self) -> &mut Self {
        if self.has_default_size() {
            let _ = self.take();
        }
        self
    }

    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    pub fn needs_locations(&self) -> bool {
        self.stored.is_some()
    }

    /// Notes where the row that was added last is stored.
    pub fn push_location(&mut self, Place { file, record, offset }: Place) {
        let Some(stored) = &mut self.stored else { return };
        stored.locations.push(Location { index: stored.next_index, file: file.id, record, offset });
        stored.next_index += 1;
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    #[inline]
    pub fn has_default_size(&self) -> bool {
        self.rows >= DEFAULT_ROWS || self.bytes >= DEFAULT_BYTES as u64 || self.is_wide()
    }

    /// Whether the rows share so few of their fields that the batch should end.
    #[inline]
    pub fn is_wide(&self) -> bool {
        self.rows.is_multiple_of(64) && self.decoder.is_wide(self.rows)
    }

    /// A large record may have many features, and each would need an empty slot in all the earlier rows.
    #[inline]
    pub fn has_room_for(&self, records: Records) -> bool {
        self.rows as u64 * records.spans[0].len() as u64 <= MAX_EMPTY_SLOTS
    }

    /// Adds a row, and returns anything that the user should be warned of. After an error, nothing has been added.
    #[inline(always)]
    pub fn push(&mut self, records: Records) -> std::result::Result<Option<Error>, RecordError> {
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
    fn validate(&mut self, records: Records) -> std::result::Result<Option<Error>, RecordError> {
        self.scratch().push(records)
    }

    /// Removes and returns the next part of a large column, once enough has been added or the batch is about to end.
    #[inline]
    pub fn take_part(&mut self, batch_size: usize, is_last: bool) -> Option<ColumnPart> {
        if !is_last && self.bytes - self.bytes_at_last_part < PART_BYTES {
            return None;
        }
        let part = self.decoder.take_part(batch_size);
        if part.is_none() {
            self.bytes_at_last_part = self.bytes;
        }
        part
    }

    /// Removes and returns the rows so far.
    pub fn take(&mut self) -> Result<RecordBatch> {
        (self.bytes, self.bytes_at_last_part) = (0, 0);
        let rows = std::mem::take(&mut self.rows);
        let column = self.decoder.take(rows)?;
        let Some(stored) = &mut self.stored else { return batch_of(rows, [column.named(ELEMENT)]) };
        let records = column.into_tensors(&[stored.records_per_element as u64], rows)?.named(RECORDS);
        batch_of(rows, [records, stored.locations.take()?])
    }

    pub fn final_warnings(&self) -> Vec<Warning> {
        self.decoder.final_warnings()
    }
}
