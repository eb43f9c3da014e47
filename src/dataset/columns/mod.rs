//! Gathers elements into the inner columns, which `js/dataset/read-chunk.ts` takes apart.

mod components;
mod examples;
mod feature;
mod features;

use std::ops::Range;

use components::Components;
pub use examples::Examples;

use super::plan::{Content, Plan};
use crate::error::{Error, Result};
use crate::host::Ask;
use crate::message::Validator;
use crate::tensor::budget::Budget;
use crate::tensor::{DType, Items, Tensor, Value};

/// One element's records, whose checksums have been checked.
#[derive(Clone, Copy)]
pub struct Records<'a> {
    pub window: &'a [u8],
    pub spans: &'a [Range<usize>],
}

impl<'a> Records<'a> {
    #[inline]
    pub fn get(self, index: usize) -> &'a [u8] {
        &self.window[self.spans[index].clone()]
    }
}

/// An error, and which of the element's records it is in.
pub type Refusal = (usize, Error);

/// Large columns are handed over whenever this much has gathered, which the processor's cache holds.
const PART_BYTES: u64 = 128 << 10;

enum Form {
    Components(Components),
    Examples(Examples),
    Bytes(Items, Option<Validator>),
}

pub struct Columns {
    form: Form,
    element_limit: u64,
    rows: usize,
    bytes: u64,
    /// What `bytes` was when there last was no part to take.
    bytes_without_parts: u64,
}

impl Columns {
    /// With `whole`, `select` is passed over.
    pub fn new(plan: &Plan, whole: bool) -> Self {
        let select = plan.options.select.as_deref().filter(|_| !whole);
        let form = match plan.content {
            Content::Tensors | Content::Compressed => Form::Components(Components::new(plan, select)),
            Content::Examples { sequences, detected } => Form::Examples(Examples::new(sequences, detected, select)),
            Content::Bytes(validator) => Form::Bytes(Items::default(), validator),
        };
        Self { form, element_limit: plan.options.element_limit(), rows: 0, bytes: 0, bytes_without_parts: 0 }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The elements of a chunk share buffers, so one that is not a batch is kept small.
    pub fn is_modestly_full(&self) -> bool {
        self.rows >= 1024 || self.bytes >= 256 << 10
    }

    /// Adds a row, or else nothing.
    #[inline]
    pub fn push(&mut self, records: Records) -> std::result::Result<(), Refusal> {
        let mut budget = Budget::new(self.element_limit);
        let record = records.get(0);
        match &mut self.form {
            Form::Components(components) => components.push(records, self.rows, &mut budget),
            Form::Examples(examples) => budget
                .spend(record.len() as u64)
                .and_then(|()| examples.push(record, self.rows))
                .map_err(|error| (0, error)),
            Form::Bytes(items, validator) => {
                push_record(record, items, *validator, &mut budget).map_err(|error| (0, error))
            }
        }?;
        self.rows += 1;
        self.bytes += budget.spent();
        Ok(())
    }

    /// What has gathered in one of the large columns of a batch of `size` rows.
    #[inline]
    pub fn take_part(&mut self, size: usize) -> Option<Ask> {
        if self.bytes - self.bytes_without_parts < PART_BYTES {
            return None;
        }
        let part = if let Form::Components(components) = &mut self.form { components.take_part(size) } else { None };
        if part.is_none() {
            self.bytes_without_parts = self.bytes;
        }
        part
    }

    /// The rows so far, as a list of columns.
    pub fn take(&mut self) -> Value {
        let rows = std::mem::take(&mut self.rows);
        (self.bytes, self.bytes_without_parts) = (0, 0);
        Value::List(match &mut self.form {
            Form::Components(components) => components.take(rows),
            Form::Examples(examples) => examples.take(rows),
            Form::Bytes(items, _) => vec![Value::Tensor(Tensor::vector(DType::STRING, take_items(items)))],
        })
    }
}

fn push_record(record: &[u8], items: &mut Items, validator: Option<Validator>, budget: &mut Budget) -> Result<()> {
    budget.spend(record.len() as u64)?;
    validator.map_or(Ok(()), |validate| validate(record))?;
    items.push_string(record)
}

/// Leaves room for as much again, since the next chunk is usually alike.
fn take_sized<T>(vector: &mut Vec<T>) -> Vec<T> {
    const MOST_BYTES: usize = 16 << 20;
    let room = (vector.len() + vector.len() / 16).min(MOST_BYTES / size_of::<T>());
    std::mem::replace(vector, Vec::with_capacity(room))
}

fn take_items(items: &mut Items) -> Items {
    Items { bytes: take_sized(&mut items.bytes), ends: take_sized(&mut items.ends) }
}

fn int32s(first: Range<u32>, rest: impl ExactSizeIterator<Item = u32>) -> Tensor {
    let mut words = Vec::with_capacity(first.len() + rest.len());
    words.extend(first.map(u32::to_le_bytes));
    words.extend(rest.map(u32::to_le_bytes));
    Tensor::vector(DType::INT32, Items { bytes: words.into_flattened(), ends: Vec::new() })
}
