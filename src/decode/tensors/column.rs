//! The column of one component. Dense tensors are stacked into one buffer, and the others go to a [`Builder`].

use std::ops::RangeInclusive;

use crate::batch::field::{NAME, SPEC};
use crate::batch::{self, Builder, FieldExt, offsets_of_rows};
use crate::decode::{ColumnPart, take_items};
use crate::error::Result;
use crate::tensor::budget::Budget;
use crate::tensor::interpret::{self, check_dense};
use crate::tensor::proto::{TensorView, count_of, needs_no_conversion};
use crate::tensor::spec::{Shape, Spec};
use crate::tensor::stored::Stored;
use crate::tensor::{DType, Items, Tensor, Value};
use crate::{bail, short_slices};

/// The sizes of a batch's column that is passed on in parts. JavaScript allocates the full column at the first part,
/// so the upper bound excludes batch sizes that only stand for "everything".
const LARGE_COLUMN: RangeInclusive<u64> = 512 << 10..=256 << 20;

pub enum Column {
    Stacked(Stacked),
    Values { dtype: DType, spec: Option<Spec>, values: Builder, rows: usize, pending: Items },
}

pub struct Stacked {
    dtype: DType,
    spec: Shape,
    name: String,
    /// The dimensions that the spec fixes.
    fixed: Vec<u64>,
    /// The running totals of the first dimension, if it varies.
    ends: Option<Vec<u32>>,
    items: Items,
    /// The number of values that came before `items` and were taken as parts.
    taken: u64,
    /// The latest record's shape.
    shape: Vec<u64>,
    /// The bytes before the latest record's content, and that record's length. A record that has the same prefix and
    /// length need not be parsed.
    prefix: Vec<u8>,
    record_length: usize,
}

impl Column {
    pub fn new(dtype: DType, spec: Option<Spec>) -> Self {
        match &spec {
            Some(Spec::Tensor(_, Some(sizes), name))
                if dtype != DType::VARIANT && sizes.iter().skip(1).all(Option::is_some) =>
            {
                Self::Stacked(Stacked {
                    dtype,
                    spec: Some(sizes.clone()),
                    name: name.clone(),
                    fixed: sizes.iter().flatten().copied().collect(),
                    ends: (sizes.first() == Some(&None)).then(Vec::new),
                    items: Items::default(),
                    taken: 0,
                    shape: Vec::new(),
                    prefix: Vec::new(),
                    record_length: usize::MAX,
                })
            }
            _ => Self::Values { dtype, spec, values: Builder::default(), rows: 0, pending: Items::default() },
        }
    }

    #[inline]
    pub fn push(&mut self, record: &[u8], budget: &mut Budget) -> Result<()> {
        match self {
            Self::Stacked(stacked) => stacked.push(record, budget),
            Self::Values { .. } => self.push_stored(Stored::parse(record, budget)?, budget),
        }
    }

    #[inline(never)]
    pub fn push_stored(&mut self, stored: Stored, budget: &mut Budget) -> Result<()> {
        match self {
            Self::Stacked(stacked) => {
                check_dense(stored.dtype(), stored.shape(), stacked.dtype, &stacked.spec)?;
                if let Stored::Dense(tensor) = stored {
                    stacked.items.append(&tensor.items)?;
                    stacked.shape = tensor.shape;
                }
                stacked.end_row()
            }
            Self::Values { dtype, spec, values, rows, .. } => {
                check_dense(stored.dtype(), &[], *dtype, &None)?;
                *rows += 1;
                values.value(*rows - 1, interpret::component(stored, spec.as_ref(), budget)?)
            }
        }
    }

    /// Where a decoder appends the values of the next row, before it calls [`Column::end_declared_row`].
    #[inline(always)]
    pub fn items(&mut self) -> &mut Items {
        match self {
            Self::Stacked(stacked) => &mut stacked.items,
            Self::Values { pending, .. } => pending,
        }
    }

    /// Such a column need not be told where a declared row ends.
    #[inline(always)]
    pub fn has_fixed_shape(&self) -> bool {
        matches!(self, Self::Stacked(Stacked { ends: None, .. }))
    }

    /// The row is ragged unless `row_splits` is empty.
    #[inline]
    pub fn end_declared_row(&mut self, shape: &[u64], row_splits: Vec<Tensor>) -> Result<()> {
        match self {
            Self::Stacked(Stacked { ends: None, .. }) => Ok(()),
            Self::Stacked(stacked) => {
                shape.clone_into(&mut stacked.shape);
                stacked.end_row()
            }
            Self::Values { dtype, values: builder, rows, pending, .. } => {
                let values = Tensor { dtype: *dtype, shape: shape.to_vec(), items: std::mem::take(pending) };
                *rows += 1;
                builder.value(
                    *rows - 1,
                    if row_splits.is_empty() { Value::Tensor(values) } else { Value::Ragged { values, row_splits } },
                )
            }
        }
    }

    pub fn take(&mut self, rows: usize) -> Result<batch::Column> {
        match self {
            Self::Stacked(stacked) => stacked.take(rows),
            Self::Values { spec, values, rows: count, .. } => {
                *count = 0;
                let spec = spec.as_ref().map_or("null".to_owned(), Spec::to_json);
                Ok(std::mem::take(values).finish(rows)?.map_field(|field| field.with_entry(SPEC, spec)))
            }
        }
    }

    /// `index` is this column's position in the chunk.
    pub fn take_part(&mut self, index: usize, batch_size: usize) -> Option<ColumnPart> {
        let Self::Stacked(Stacked { dtype, fixed, ends: None, items, taken, .. }) = self else { return None };
        let fixed = Some(fixed).filter(|fixed| !fixed.is_empty())?;
        let batch_bytes = count_of(fixed).saturating_mul(batch_size as u64 * dtype.size() as u64);
        (LARGE_COLUMN.contains(&batch_bytes) && !items.bytes.is_empty()).then(|| {
            *taken += items.count(*dtype) as u64;
            ColumnPart { column: index, bytes: take_items(items).bytes, batch_bytes: batch_bytes as usize }
        })
    }

    pub fn truncate(&mut self, rows: usize) {
        match self {
            Self::Stacked(stacked) => {
                stacked.ends.iter_mut().for_each(|ends| ends.truncate(rows));
                let count = count_of(&stacked.fixed).saturating_mul(stacked.length(rows));
                stacked.items.truncate(stacked.dtype, (count - stacked.taken) as usize);
            }
            Self::Values { values, rows: count, pending, .. } => {
                values.truncate(rows);
                *count = rows;
                *pending = Items::default();
            }
        }
    }
}

impl Stacked {
    #[inline(always)]
    fn push(&mut self, record: &[u8], budget: &mut Budget) -> Result<()> {
        match record.split_at_checked(self.prefix.len()) {
            Some((prefix, content))
                if record.len() == self.record_length && short_slices::equal(prefix, &self.prefix) =>
            {
                budget.spend(content.len() as u64)?;
                short_slices::append(&mut self.items.bytes, content)?;
            }
            _ => self.parse(record, budget)?,
        }
        self.end_row()
    }

    #[inline(never)]
    fn parse(&mut self, record: &[u8], budget: &mut Budget) -> Result<()> {
        self.record_length = usize::MAX;
        let view = TensorView::parse(record, &mut self.shape)?;
        check_dense(view.dtype, &self.shape, self.dtype, &self.spec)?;
        view.append_to(&mut self.items, budget)?;
        let content_is_last = view.content.as_ptr_range().end == record.as_ptr_range().end;
        if needs_no_conversion(self.dtype) && content_is_last && !view.content.is_empty() {
            self.prefix.clear();
            self.prefix.extend_from_slice(&record[..record.len() - view.content.len()]);
            self.record_length = record.len();
        }
        Ok(())
    }

    #[inline(always)]
    fn end_row(&mut self) -> Result<()> {
        let Some(ends) = &mut self.ends else { return Ok(()) };
        let end = u64::from(ends.last().copied().unwrap_or(0)) + self.shape[0];
        if end > i32::MAX as u64 {
            bail!(Limit, "the rows of a batch are too long for int32 row splits. Read smaller batches");
        }
        ends.push(end as u32);
        Ok(())
    }

    /// The first dimension of the whole column.
    fn length(&self, rows: usize) -> u64 {
        self.ends.as_ref().map_or(rows as u64, |ends| u64::from(ends.last().copied().unwrap_or(0)))
    }

    /// A column that has been passed on in parts has only its type left.
    fn take(&mut self, rows: usize) -> Result<batch::Column> {
        self.taken = 0;
        let values = batch::Column::leaf(self.dtype, take_items(&mut self.items))?;
        let mut column = values.into_tensors(&self.fixed, self.length(rows) as usize)?;
        if let Some(ends) = &mut self.ends {
            column = column.into_lists(offsets_of_rows(rows, (0..).zip(ends.drain(..))).0, None)?;
        }
        Ok(if self.name.is_empty() { column } else { column.map_field(|field| field.with_entry(NAME, &self.name)) })
    }
}
