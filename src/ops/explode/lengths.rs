//! Measures the sequence at a path in each row.

use std::ops::Range;

use crate::batch::{FieldExt, Form, Role, RowError, RowResult, View};
use crate::dataset::paths::{is_choice, is_group};
use crate::error;
use crate::error::Error;

/// It is `None` for a row that lacks the sequence.
type Lengths = Vec<Option<usize>>;

pub fn lengths(view: &View, keys: &[String]) -> RowResult<Lengths> {
    let field = &*view.column.field;
    let each_row = |length: &dyn Fn(usize) -> u64| {
        let checked =
            |row| usize::try_from(length(row)).map_err(|_| RowError::new(row, error!(Limit, "it has too many items")));
        (0..view.len()).map(|row| view.is_valid(row).then(|| checked(row)).transpose()).collect()
    };
    match (&view.form, keys) {
        (Form::Struct(alternatives), _) if is_choice(field) => {
            let mut all = vec![None; view.len()];
            for each in alternatives {
                // A value that stands where other elements have lists counts as a list of one, as it does for `len()`.
                let is_single = keys.is_empty()
                    && alternatives.len() > 1
                    && each.tensors().is_some_and(|tensors| tensors.rank() == 0);
                let own = if is_single {
                    (0..each.len()).map(|row| each.is_valid(row).then_some(1)).collect()
                } else {
                    lengths(each, keys)?
                };
                all.iter_mut().zip(own).for_each(|(known, own)| *known = known.or(own));
            }
            Ok(all)
        }
        (_, [key, rest @ ..]) => match view.child(key).filter(|_| is_group(field)) {
            Some(child) => lengths(child, rest).map_err(|error| error.in_field(&field.step_to(key))),
            None => Ok(vec![None; view.len()]),
        },
        (Form::Null, _) => Ok(vec![None; view.len()]),
        (Form::List(offsets, _), _) => each_row(&|row| (offsets[row + 1] - offsets[row]) as u64),
        (Form::Tensors(tensors), _) if tensors.rank() > 0 => each_row(&|row| tensors.dimension(row, 0)),
        (Form::Tensors(_), _) => Err(no_sequence("a single value").into()),
        (Form::Struct(_), _) => match view.role {
            Some(Role::Sparse) => Err(no_sequence("a sparse tensor").into()),
            Some(Role::Map) => Err(no_sequence("a map").into()),
            Some(Role::Ragged) => each_row(&|row| {
                view.row_splits(row).next().map_or(0, |splits| splits.range(row).len().saturating_sub(1) as u64)
            }),
            _ => common_lengths(view),
        },
    }
}

pub fn no_sequence(found: &str) -> Error {
    error!(InvalidArgument, "`explode` needs a sequence, but this is {found}").with_option("explode")
}

/// The fields of a group must agree.
fn common_lengths(group: &View) -> RowResult<Lengths> {
    let mut common: Vec<Option<(usize, &str)>> = vec![None; group.len()];
    for child in group.children() {
        let own = lengths(child, &[]).map_err(|error| error.in_field(&group.column.field.step_to(child.name())))?;
        for (row, length) in own.into_iter().enumerate().filter_map(|(row, length)| Some((row, length?))) {
            let (first_length, first) = *common[row].get_or_insert((length, child.name()));
            if first_length != length {
                let error = error!(
                    InvalidArgument,
                    "it has no single length: {first} has {first_length} items, and {} has {length}",
                    child.name()
                );
                return Err(RowError::new(row, error.with_advice("Give `explode` one of them").with_option("explode")));
            }
        }
    }
    Ok(common.into_iter().map(|found| Some(found?.0)).collect())
}

/// About how many bytes each element that comes from a row takes: the other fields, and one of `count` items.
pub fn repeated_bytes(view: &View, keys: &[String], row: usize, count: usize) -> usize {
    let of_child = |child: &View| match keys {
        _ if is_choice(&view.column.field) => repeated_bytes(child, keys, row, count),
        [key, rest @ ..] if child.name() == key => repeated_bytes(child, rest, row, count),
        _ => bytes(child, row..row + 1),
    };
    match view.form {
        _ if keys.is_empty() => bytes(view, row..row + 1) / count,
        Form::Struct(_) => view.children().iter().map(of_child).sum(),
        _ => bytes(view, row..row + 1),
    }
}

/// Each row counts for at least its offset, so that many empty values are not free.
fn bytes(view: &View, rows: Range<usize>) -> usize {
    let within = match &view.form {
        Form::Null => 0,
        Form::Tensors(tensors) => {
            let positions = tensors.start(rows.start)..tensors.start(rows.end);
            tensors.values.offsets.as_ref().map_or(0, |_| 4 * positions.len()) + tensors.values.slice(positions).len()
        }
        Form::List(offsets, items) => bytes(items, offsets[rows.start] as usize..offsets[rows.end] as usize),
        Form::Struct(children) => children.iter().map(|child| bytes(child, rows.clone())).sum(),
    };
    within + 4 * rows.len()
}
