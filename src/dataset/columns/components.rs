//! Columns of tensor components: dense ones stacked in place, the rest as values.

use std::ops::RangeInclusive;

use super::{Records, Refusal, int32s, take_items};
use crate::bail;
use crate::dataset::interpret::{self, check_dense};
use crate::dataset::plan::{Content, Plan};
use crate::error::Result;
use crate::host::Ask;
use crate::small;
use crate::tensor::budget::Budget;
use crate::tensor::proto::{TensorView, count_of, is_taken_as_it_stands};
use crate::tensor::spec::{Component, Shape, Spec};
use crate::tensor::stored::Stored;
use crate::tensor::{DType, Items, Tensor, Value, compressed};

/// The bytes in a column that crosses in parts. JavaScript makes room for a full batch at once, so a `size` that only
/// stands for "all" must not count.
const LARGE_COLUMN: RangeInclusive<u64> = 512 << 10..=256 << 20;

pub struct Components {
    /// Each selected component's place among an element's, its path, and its column.
    columns: Vec<(usize, String, Column)>,
    compressed: bool,
    width: usize,
}

enum Column {
    Stacked(Stacked),
    Values { dtype: DType, spec: Option<Spec>, values: Vec<Value> },
}

struct Stacked {
    dtype: DType,
    spec: Shape,
    /// The dimensions that the spec fixes.
    fixed: Vec<u64>,
    /// Where the first dimension varies, its running totals.
    ends: Option<Vec<u32>>,
    items: Items,
    /// The values before `items`, which were taken as parts.
    taken: u64,
    /// The latest record's shape.
    shape: Vec<u64>,
    /// What stood before the latest record's content, and that record's length. The next is usually alike.
    known: (Vec<u8>, usize),
}

impl Components {
    pub fn new(plan: &Plan, select: Option<&[String]>) -> Self {
        let mut selected = vec![true; plan.dtypes.len()];
        if let (Some(Spec::Dict(_, fields)), Some(keys)) = (&plan.spec, select) {
            selected =
                fields.iter().flat_map(|(key, field)| vec![keys.contains(key); field.components().len()]).collect();
        }
        let mut components = plan.components().map(Vec::into_iter);
        let mut columns = Vec::new();
        for (index, dtype) in plan.dtypes.iter().enumerate() {
            let (path, spec) = match components.as_mut().and_then(Iterator::next) {
                Some(Component { path, spec }) => (path, Some(spec)),
                None => (format!("[{index}]"), None),
            };
            if selected[index] {
                columns.push((index, path, Column::new(*dtype, spec)));
            }
        }
        Self { columns, compressed: matches!(plan.content, Content::Compressed), width: plan.dtypes.len() }
    }

    #[inline]
    pub fn push(&mut self, records: Records, row: usize, budget: &mut Budget) -> std::result::Result<(), Refusal> {
        let pushed = if self.compressed {
            self.push_compressed(records.get(0), budget).map_err(|error| (0, error))
        } else {
            self.columns.iter_mut().try_for_each(|(index, path, column)| {
                column.push(records.get(*index), budget).map_err(|error| (*index, error.in_field(path)))
            })
        };
        if pushed.is_err() {
            self.columns.iter_mut().for_each(|(_, _, column)| column.truncate(row));
        }
        pushed
    }

    #[inline(never)]
    fn push_compressed(&mut self, message: &[u8], budget: &mut Budget) -> Result<()> {
        let mut stored: Vec<_> = compressed::uncompress(message, budget)?.into_iter().map(Some).collect();
        if stored.len() != self.width {
            bail!(Malformed, "the file was changed after it was opened");
        }
        for (index, path, column) in &mut self.columns {
            if let Some(stored) = stored[*index].take() {
                column.push_stored(stored, budget).map_err(|error| error.in_field(path))?;
            }
        }
        Ok(())
    }

    #[inline(never)]
    pub fn take_part(&mut self, size: usize) -> Option<Ask> {
        self.columns.iter_mut().enumerate().find_map(|(column, (_, _, values))| {
            let Column::Stacked(Stacked { dtype, fixed, ends: None, items, taken, .. }) = values else { return None };
            let batch_bytes = count_of(fixed).saturating_mul(size as u64 * dtype.size() as u64);
            (LARGE_COLUMN.contains(&batch_bytes) && !items.bytes.is_empty()).then(|| {
                *taken += items.count(*dtype) as u64;
                Ask::Part { column, bytes: take_items(items).bytes, batch_bytes: batch_bytes as usize }
            })
        })
    }

    /// A tensor for a fixed shape, a ragged one for a first dimension that varies, and else a list.
    pub fn take(&mut self, rows: usize) -> Vec<Value> {
        let take = |(_, _, column): &mut (_, _, Column)| match column {
            Column::Stacked(stacked) => stacked.take(rows),
            Column::Values { values, .. } => Value::List(std::mem::take(values)),
        };
        self.columns.iter_mut().map(take).collect()
    }
}

impl Column {
    fn new(dtype: DType, spec: Option<Spec>) -> Self {
        match &spec {
            Some(Spec::Tensor(_, Some(sizes), _))
                if dtype != DType::VARIANT && sizes.iter().skip(1).all(Option::is_some) =>
            {
                Self::Stacked(Stacked {
                    dtype,
                    spec: Some(sizes.clone()),
                    fixed: sizes.iter().flatten().copied().collect(),
                    ends: (sizes.first() == Some(&None)).then(Vec::new),
                    items: Items::default(),
                    taken: 0,
                    shape: Vec::new(),
                    known: (Vec::new(), usize::MAX),
                })
            }
            _ => Self::Values { dtype, spec, values: Vec::new() },
        }
    }

    #[inline]
    fn push(&mut self, record: &[u8], budget: &mut Budget) -> Result<()> {
        match self {
            Self::Stacked(stacked) => stacked.push(record, budget),
            Self::Values { .. } => self.push_stored(Stored::parse(record, budget)?, budget),
        }
    }

    #[inline(never)]
    fn push_stored(&mut self, stored: Stored, budget: &mut Budget) -> Result<()> {
        match self {
            Self::Stacked(stacked) => {
                check_dense(stored.dtype(), stored.shape(), stacked.dtype, &stacked.spec)?;
                if let Stored::Dense(tensor) = stored {
                    stacked.items.append(&tensor.items)?;
                    stacked.shape = tensor.shape;
                }
                stacked.end_row()
            }
            Self::Values { dtype, spec, values } => {
                check_dense(stored.dtype(), &[], *dtype, &None)?;
                values.try_reserve(1)?;
                values.push(interpret::component(stored, spec.as_ref(), budget)?);
                Ok(())
            }
        }
    }

    fn truncate(&mut self, rows: usize) {
        match self {
            Self::Stacked(stacked) => {
                stacked.ends.iter_mut().for_each(|ends| ends.truncate(rows));
                let count = count_of(&stacked.fixed).saturating_mul(stacked.length(rows));
                stacked.items.truncate(stacked.dtype, (count - stacked.taken) as usize);
            }
            Self::Values { values, .. } => values.truncate(rows),
        }
    }
}

impl Stacked {
    #[inline(always)]
    fn push(&mut self, record: &[u8], budget: &mut Budget) -> Result<()> {
        match record.split_at_checked(self.known.0.len()) {
            Some((prefix, content)) if record.len() == self.known.1 && small::equal(prefix, &self.known.0) => {
                budget.spend(content.len() as u64)?;
                small::append(&mut self.items.bytes, content)?;
            }
            _ => self.parse(record, budget)?,
        }
        self.end_row()
    }

    #[inline(never)]
    fn parse(&mut self, record: &[u8], budget: &mut Budget) -> Result<()> {
        self.known.1 = usize::MAX;
        let view = TensorView::parse(record, &mut self.shape)?;
        check_dense(view.dtype, &self.shape, self.dtype, &self.spec)?;
        view.append_to(&mut self.items, budget)?;
        let content_is_last = view.content.as_ptr_range().end == record.as_ptr_range().end;
        if is_taken_as_it_stands(self.dtype) && content_is_last && !view.content.is_empty() {
            self.known.0.clear();
            self.known.0.extend_from_slice(&record[..record.len() - view.content.len()]);
            self.known.1 = record.len();
        }
        Ok(())
    }

    #[inline]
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

    fn take(&mut self, rows: usize) -> Value {
        let shape = std::iter::once(self.length(rows)).chain(self.fixed.iter().copied()).collect();
        self.taken = 0;
        let values = Tensor { dtype: self.dtype, shape, items: take_items(&mut self.items) };
        match &mut self.ends {
            Some(ends) => Value::Ragged { values, row_splits: vec![int32s(0..1, ends.drain(..))] },
            None => Value::Tensor(values),
        }
    }
}
