//! Converts between nested lists and tensors, for the sinks that hold only tensors.

use arrow_buffer::OffsetBuffer;

use super::{Rules, fit};
use crate::batch::{Cell, Column, Form, Layout, Leaf, Role, RowError, RowResult, Tensors, View};
use crate::error;
use crate::error::{NamedOption, Reason, Result};
use crate::tensor::{Class, DType, Items};

/// What an empty list is taken to hold.
#[derive(Clone, Copy)]
pub struct Expected<'a> {
    /// The name by which the user can declare the field.
    pub name: &'a str,
    pub dtype: Option<DType>,
    pub shape: &'a [Option<u64>],
}

/// Gives each row as one tensor. The lists within a row must be equally long, and must hold only scalars.
pub fn stack(view: &View, expected: Expected) -> RowResult<Tensors> {
    let first_row = view.valid_rows().next().unwrap_or(0);
    match &view.form {
        Form::Tensors(tensors) => Ok(tensors.clone()),
        Form::List(offsets, items) => stack_lists(offsets, items, expected)
            .map_err(|RowError { row, error }| RowError { row: row.or(view.valid_rows().next()), error }),
        Form::Null => {
            let Some(dtype) = expected.dtype else {
                let option = NamedOption::set_to("features", "int64", Some(expected.name));
                let error = error!(InvalidArgument, "an empty list does not show its dtype");
                let error = error.with_advice(&format!("Give its dtype, as in {}", option.text));
                return Err(error.with_reason(Reason::FeatureKindNeeded).with_option(option).into());
            };
            let shape: Vec<_> = expected.shape.iter().map(|size| size.unwrap_or(0)).collect();
            stack(&Column::leaf(dtype, Items::default())?.into_tensors(&shape, 0)?.view(), expected)
        }
        Form::Struct(types) if view.role == Some(Role::Choice) => {
            let scalar = |each: &View| Some(each.tensors().filter(|tensors| tensors.rank() == 0)?.dtype());
            let Some(dtypes) = types.iter().map(scalar).collect::<Option<Vec<_>>>() else {
                let row = types.last().and_then(|last| last.valid_rows().next()).unwrap_or(first_row);
                return Err(RowError::new(row, error!(InvalidArgument, "its items are nested to different depths")));
            };
            let has_floats = dtypes.iter().any(|dtype| dtype.class() == Class::Float);
            let dtype = dtypes.first().copied().filter(|_| !has_floats).unwrap_or(DType::FLOAT64);
            let rules = Rules { converts_numbers: true, ..Rules::default() };
            stack(&fit(view, &Leaf::from(dtype).field().into(), rules)?.view(), expected)
        }
        Form::Struct(_) => Err(RowError::new(first_row, error!(InvalidArgument, "a list cannot contain objects"))),
    }
}

fn stack_lists(offsets: &OffsetBuffer<i32>, items: &View, expected: Expected) -> RowResult<Tensors> {
    let row_of = |item| offsets.partition_point(|offset| *offset as usize <= item) - 1;
    if let Some(item) = (0..items.len()).find(|item| !matches!(items.cell(*item), Cell::Value(_))) {
        return Err(RowError::new(row_of(item), error!(InvalidArgument, "a list cannot contain null")));
    }
    let expected = Expected { shape: expected.shape.get(1..).unwrap_or_default(), ..expected };
    let inner = stack(items, expected).map_err(|error| error.map_row(row_of))?;
    let mut shapes = Vec::new();
    for (row, bounds) in offsets.windows(2).enumerate() {
        let (start, end) = (bounds[0] as usize, bounds[1] as usize);
        if (start..end).any(|item| inner.dimensions(item).ne(inner.dimensions(start))) {
            return Err(RowError::new(row, error!(InvalidArgument, "its lists differ in length, so it is no tensor")));
        }
        let size = |axis| match &inner.layout {
            _ if start < end => inner.dimension(start, axis),
            Layout::Fixed { shape, .. } => shape[axis],
            _ => expected.shape.get(axis).copied().flatten().unwrap_or(0),
        };
        shapes.push((end - start) as i64);
        shapes.extend((0..inner.rank()).map(|axis| size(axis) as i64));
    }
    let starts = offsets.iter().map(|item| inner.start(*item as usize) as i32).collect();
    let layout = Layout::PerRow { offsets: OffsetBuffer::new(starts), shapes: shapes.into(), rank: inner.rank() + 1 };
    Ok(Tensors { values: inner.values, layout })
}

/// Divides each row's tensor along its first dimension, or a ragged one at its only row splits. Returns where each row's
/// items begin, and the items. The result is `None` for anything else.
pub fn unstack(view: &View) -> Result<Option<(OffsetBuffer<i32>, Tensors)>> {
    let is_ragged = view.role == Some(Role::Ragged) && view.valid_rows().all(|row| view.row_splits(row).count() == 1);
    let whole = if is_ragged { view.child("values") } else { Some(view) };
    let Some(tensors) = whole.and_then(View::tensors).filter(|tensors| tensors.rank() > 0) else { return Ok(None) };
    let rank = tensors.rank() - usize::from(!is_ragged);
    let (mut rows, mut starts, mut shapes) = (vec![0], vec![0], Vec::<i64>::new());
    for row in 0..view.len() {
        let (inner, splits) = (tensors.dimensions(row).skip(1), view.row_splits(row).next());
        let size = inner.clone().fold(1, u64::saturating_mul);
        let count = splits.map_or(tensors.dimension(row, 0), |splits| splits.range(row).len() as u64 - 1);
        // A few bytes can describe an empty tensor with any number of rows.
        let count = usize::try_from(count).unwrap_or(usize::MAX);
        starts.try_reserve(count)?;
        shapes.try_reserve(count.saturating_mul(rank))?;
        let (mut ends, mut start) = (splits.map(|splits| splits.sizes(row).skip(1)), 0);
        for _ in 0..count {
            let end = ends.as_mut().and_then(Iterator::next).unwrap_or(start + 1);
            shapes.extend(is_ragged.then_some(end - start).into_iter().chain(inner.clone()).map(|size| size as i64));
            starts.push((tensors.start(row) as u64 + end * size) as i32);
            start = end;
        }
        rows.push(starts.len() as i32 - 1);
    }
    let layout = Layout::PerRow { offsets: OffsetBuffer::new(starts.into()), shapes: shapes.into(), rank };
    Ok(Some((OffsetBuffer::new(rows.into()), Tensors { values: tensors.values.clone(), layout })))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::batch::Builder;

    /// Each row is a list of lists of bytes.
    fn lists(rows: &[&[&[u8]]]) -> View {
        let mut builder = Builder::default();
        for (row, lists) in rows.iter().enumerate() {
            let mut list = builder.list(row, None);
            for bytes in *lists {
                let (items, item) = list.item();
                items.tensor(item, DType::UINT8, &[bytes.len() as u64]).push_bytes(bytes).unwrap();
            }
        }
        builder.finish(rows.len()).unwrap().view()
    }

    const EXPECTED: Expected = Expected { name: "x", dtype: None, shape: &[None, Some(2)] };

    #[test]
    fn an_empty_list_takes_the_expected_inner_size() {
        let tensors = stack(&lists(&[&[], &[&[1, 2], &[3, 4]]]), EXPECTED).unwrap();
        assert_eq!([tensors.shape(0), tensors.shape(1)], [[0, 2], [2, 2]]);
        assert_eq!(tensors.values.slice(tensors.range(1)), [1, 2, 3, 4]);
    }

    #[test]
    fn lists_of_different_lengths_are_refused_with_their_row() {
        assert_eq!(stack(&lists(&[&[&[1]], &[&[1], &[2, 3]]]), EXPECTED).unwrap_err().row, Some(1));
    }
}
