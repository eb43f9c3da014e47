//! Rewrites dense and ragged tensors as nested lists, with one level for each dimension.

use arrow_array::cast::as_list_array;
use arrow_buffer::OffsetBuffer;

use crate::batch::{Column, Form, Layout, Tensors, View};
use crate::error;
use crate::error::Result;

/// A few bytes can describe an empty tensor with any number of rows.
const MAX_LISTS: u64 = 1 << 27;

/// Takes off the first dimension, or that of a complex number's parts. Returns its offsets and its items.
pub fn outermost(view: &View, tensors: &Tensors) -> Result<(OffsetBuffer<i32>, Column)> {
    let (offsets, inner) = match &tensors.layout {
        Layout::Fixed { shape, .. } if let [size, inner @ ..] = &shape[..] => {
            (offsets_of_runs([(view.len() as u64, *size)].into_iter())?, inner)
        }
        Layout::Varying { offsets, inner, .. } => (offsets.clone(), &inner[..]),
        _ => {
            let lists = dense(view, tensors)?;
            return Ok((as_list_array(&lists.array).offsets().clone(), items_of(&lists)));
        }
    };
    let items = tensors.values.clone().into_column(None)?.into_tensors(inner, offsets[view.len()] as usize)?;
    Ok((offsets, items))
}

/// A complex number becomes a list of its two parts.
pub fn dense(view: &View, tensors: &Tensors) -> Result<Column> {
    let mut column = tensors.values.parts().into_column(None)?;
    if tensors.dtype().complex_part().is_some() {
        let nulls = view.nulls.clone().filter(|_| tensors.rank() == 0);
        column = column.into_lists(OffsetBuffer::from_repeated_length(2, tensors.values.len()), nulls)?;
    }
    for axis in (0..tensors.rank()).rev() {
        let runs = (0..view.len()).map(|row| {
            let lists = tensors.dimensions(row).take(axis).fold(1, u64::saturating_mul);
            (lists, tensors.dimension(row, axis))
        });
        column = column.into_lists(offsets_of_runs(runs)?, view.nulls.clone().filter(|_| axis == 0))?;
    }
    Ok(column)
}

/// Returns `None` unless all the rows have one dtype and one ragged rank.
pub fn ragged(view: &View) -> Result<Option<Column>> {
    let levels = view.child("rowSplits").map_or(&[][..], View::children);
    let Some((values, tensors)) = view.child("values").and_then(|values| Some((values, values.tensors()?))) else {
        return Ok(None);
    };
    if view.valid_rows().any(|row| view.row_splits(row).count() != levels.len()) {
        return Ok(None);
    }
    // The first dimension of the values is the one that the innermost splits divide.
    let mut column = items_of(&dense(values, tensors)?);
    for level in (0..levels.len()).rev() {
        let lengths = view.valid_rows().filter_map(|row| Some(view.row_splits(row).nth(level)?.sizes(row)));
        let runs = lengths.flat_map(|splits| splits.clone().zip(splits.skip(1))).map(|(start, end)| (1, end - start));
        column = column.into_lists(offsets_of_runs(runs.collect::<Vec<_>>().into_iter())?, None)?;
    }
    let rows_in = |row| {
        view.row_splits(row).next().map_or(tensors.dimension(row, 0), |splits| splits.range(row).len() as u64 - 1)
    };
    let offsets = offsets_of_runs((0..view.len()).map(|row| (1, if view.is_valid(row) { rows_in(row) } else { 0 })))?;
    column.into_lists(offsets, view.nulls.clone()).map(Some)
}

/// Joins the lists in each row's list. Returns `None` unless every item is a list or a tensor.
pub fn joined(view: &View) -> Result<Option<Column>> {
    let Form::List(outer, lists) = &view.form else { return Ok(None) };
    let (inner, items) = match &lists.form {
        _ if lists.column.array.null_count() > 0 => return Ok(None),
        Form::List(offsets, items) => (offsets.clone(), items.column.clone()),
        Form::Tensors(tensors) if tensors.rank() > 0 => outermost(lists, tensors)?,
        _ => return Ok(None),
    };
    let offsets = OffsetBuffer::new(outer.iter().map(|list| inner[*list as usize]).collect());
    items.into_lists(offsets, view.nulls.clone()).map(Some)
}

/// The items of a `List` column.
pub fn items_of(lists: &Column) -> Column {
    let lists = as_list_array(&lists.array);
    let (field, _, array, _) = lists.clone().into_parts();
    Column { field, array }
}

/// Each run is a number of consecutive lists, and their length.
fn offsets_of_runs(runs: impl Iterator<Item = (u64, u64)> + Clone) -> Result<OffsetBuffer<i32>> {
    let total = |count: fn((u64, u64)) -> u64| runs.clone().map(count).fold(0, u64::saturating_add);
    let lists = total(|(lists, _)| lists);
    if lists > MAX_LISTS || total(|(lists, length)| lists.saturating_mul(length)) > i32::MAX as u64 {
        return Err(error!(Limit, "the tensors have too many rows to be stored as nested lists"));
    }
    let (mut offsets, mut end) = (Vec::new(), 0);
    offsets.try_reserve_exact(lists as usize + 1)?;
    offsets.push(0);
    for (lists, length) in runs {
        offsets.extend((0..lists).map(|_| {
            end += length as i32;
            end
        }));
    }
    Ok(OffsetBuffer::new(offsets.into()))
}
