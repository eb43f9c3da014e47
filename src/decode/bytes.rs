//! Records that are passed on undecoded, as one column of strings.

use super::{Content, Decoder, ElementState, RecordError, nothing_to_select, take_items};
use crate::container::Records;
use crate::error::{Reason, Result};
use crate::message::Validator;
use crate::tensor::budget::Budget;
use crate::tensor::{DType, Items, Tensor, Value};

/// With a validator, the records must be messages of one type, which JavaScript then decodes.
pub struct Bytes(pub Option<Validator>);

impl Content for Bytes {
    fn name(&self) -> Option<&'static str> {
        Some("bytes")
    }

    fn decoder(&self, _select: Option<&[String]>) -> Box<dyn Decoder> {
        Box::new(BytesDecoder { validator: self.0, items: Items::default() })
    }

    fn check_selection(&self, _select: &[String]) -> Result<()> {
        Err(nothing_to_select())
    }
}

struct BytesDecoder {
    validator: Option<Validator>,
    items: Items,
}

impl BytesDecoder {
    fn push_record(&mut self, record: &[u8], budget: &mut Budget) -> Result<()> {
        budget.spend(record.len() as u64)?;
        if let Some(validate) = self.validator {
            validate(record).map_err(|error| match error.reason {
                None => error.with_reason(Reason::WrongRecordKind),
                Some(_) => error,
            })?;
        }
        self.items.push_string(record)
    }
}

impl Decoder for BytesDecoder {
    fn push(&mut self, records: Records, _: usize, element: &mut ElementState) -> std::result::Result<(), RecordError> {
        self.push_record(records.get(0), &mut element.budget).map_err(|error| (0, error))
    }

    fn take(&mut self, _rows: usize) -> Vec<Value> {
        vec![Value::Tensor(Tensor::vector(DType::STRING, take_items(&mut self.items)))]
    }
}
