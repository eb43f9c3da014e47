//! Records that are passed on undecoded, as one column of strings.

use super::{Content, Decoder, ElementState, RecordError, nothing_to_select, take_items};
use crate::batch::Column;
use crate::container::Records;
use crate::error::Result;
use crate::tensor::{DType, Items};

pub struct Bytes;

impl Content for Bytes {
    fn name(&self) -> Option<&'static str> {
        Some("bytes")
    }

    fn decoder(&self, _select: Option<&[String]>) -> Box<dyn Decoder> {
        Box::new(BytesDecoder(Items::default()))
    }

    fn check_selection(&self, _select: &[String]) -> Result<()> {
        Err(nothing_to_select())
    }
}

/// An element of several records adds a string for each.
struct BytesDecoder(Items);

impl Decoder for BytesDecoder {
    fn push(&mut self, records: Records, _: usize, element: &mut ElementState) -> std::result::Result<(), RecordError> {
        let length: usize = records.spans.iter().map(ExactSizeIterator::len).sum();
        element.budget.spend(length as u64).map_err(|error| (0, error))?;
        (0..records.spans.len())
            .try_for_each(|index| self.0.push_string(records.get(index)).map_err(|error| (index, error)))
    }

    fn take(&mut self, _rows: usize) -> Result<Column> {
        Column::leaf(DType::STRING, take_items(&mut self.0))
    }
}
