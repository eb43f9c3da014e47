//! Fitting: converts a column to the type that a sink holds. The rule that nothing is lost lives here.
//!
//! A sink says what it can store, as an Arrow field. [`fit`] gives it a column of exactly that type, or an error that
//! names the field and the row whose value would be dropped or changed.

mod cast;
mod map;
pub mod nest;
mod stack;
mod transpose;

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::{Array, BooleanArray, make_array};
use arrow_buffer::{BooleanBuffer, OffsetBuffer};
use arrow_data::transform::MutableArrayData;
use arrow_schema::{DataType, Field, FieldRef};
pub use cast::{cast, encode};
pub use stack::{Expected, stack, unstack};
pub use transpose::transpose;

use super::{Column, FieldExt, Form, Layout, Role, RowError, RowResult, Tensors, View};
use crate::error;
use crate::error::{Error, Reason};
use crate::tensor::DType;

/// The changes that the user or the source accepts.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rules {
    pub round_floats: bool,
    /// Whether a number may take any dtype that holds it. Otherwise an integer among floats is a change of type.
    pub converts_numbers: bool,
    /// Whether the sink could store the values as they are. Then only a feature may become its one value, and numbers
    /// are converted only among the dtypes that text and features have.
    pub keeps_types: bool,
    /// In a message an empty list or map is no value.
    pub is_message: bool,
}

/// Converts a column to `target`, which is made of leaves, `List`s and structs. Only the last of several dimensions
/// may be a `FixedSizeList`.
///
/// A missing field, an explicit null and an empty optional all become null. A list of one value may become that value.
/// A map may become a list of structs with a `key` and a `value`, and an object with no fields whether it is there.
/// Where the target is a choice, the column stays as it is.
///
/// ```
/// use tfdata_wasm::batch::fit::{Rules, fit};
/// use tfdata_wasm::batch::{Builder, Leaf};
/// use tfdata_wasm::tensor::DType;
///
/// let mut builder = Builder::default();
/// builder.scalar(0, DType::INT64, &3_i64.to_le_bytes())?;
/// builder.scalar(1, DType::FLOAT64, &1_700_000_000.5_f64.to_le_bytes())?;
/// let times = builder.finish(2)?.view();
/// let rules = Rules { converts_numbers: true, ..Rules::default() };
/// assert!(fit(&times, &Leaf::from(DType::FLOAT64).field().into(), rules).is_ok());
/// let refusal = fit(&times, &Leaf::from(DType::FLOAT32).field().into(), rules).unwrap_err();
/// assert_eq!(refusal.row, Some(1));
/// # Ok::<(), tfdata_wasm::error::Error>(())
/// ```
pub fn fit(view: &View, target: &FieldRef, rules: Rules) -> RowResult<Column> {
    if target.role() == Some(Role::Choice) {
        return Ok(view.column.clone().named(target.name()));
    }
    let Some(first_row) = view.valid_rows().next() else { return Ok(Column::nulls(target.clone(), view.len())) };
    let mismatch = || mismatch(view, target, first_row, rules);
    let column = match (&view.form, target.data_type()) {
        (Form::Struct(children), _) if matches!(view.role, Some(Role::Choice | Role::Optional)) => {
            return fit_alternatives(children, target, view.len(), rules);
        }
        (_, DataType::Null) => {
            let nulls = || Ok(Column::nulls(target.clone(), view.len()));
            return first_value(view, rules).map_or_else(nulls, |row| Err(late_field(row)));
        }
        (Form::Struct(_), DataType::List(entry)) if view.role == Some(Role::Map) => map::entries(view, entry, rules)?,
        (Form::Struct(_), DataType::Boolean) if view.role == Some(Role::Object) => {
            fit_struct(view, target, rules).map_err(|error| if rules.is_message { error } else { mismatch() })?;
            let present = BooleanArray::new(BooleanBuffer::new_set(view.len()), view.nulls.clone());
            Column { field: target.clone(), array: Arc::new(present) }
        }
        (Form::Struct(_), DataType::List(_)) if view.role == Some(Role::Ragged) => {
            return fit(&nest::ragged(view)?.ok_or_else(mismatch)?.view(), target, rules);
        }
        (Form::Struct(_), DataType::Struct(_)) if view.role != Some(Role::Ragged) => fit_struct(view, target, rules)?,
        (Form::List(offsets, items), DataType::List(field)) => fit_lists(view, offsets, items, field, rules)?,
        (Form::Tensors(tensors), DataType::List(field))
            if tensors.rank() > 0 || tensors.dtype().complex_part().is_some() =>
        {
            let (offsets, items) = nest::outermost(view, tensors)?;
            fit_lists(view, &offsets, &items.view(), field, rules)?
        }
        (Form::Tensors(tensors), DataType::FixedSizeList(field, size)) if tensors.rank() == 1 => {
            if let Some(row) = (0..view.len()).find(|row| tensors.range(*row).len() != *size as usize) {
                return Err(RowError::new(row, Error::file_changed()));
            }
            let items = fit(&tensors.values.clone().into_column(None)?.view(), field, rules);
            items
                .map_err(|error| error.map_row(|item| item / *size as usize))?
                .into_tensors(&[*size as u64], view.len())?
        }
        (Form::Tensors(tensors), _) if target.leaf().is_some() => fit_scalars(view, tensors, target, rules)?,
        _ => return Err(mismatch()),
    };
    Ok(column.described_as(target))
}

/// Whether text or a feature may have this dtype.
pub fn is_wide_number(dtype: DType) -> bool {
    dtype.size() == 8 || dtype == DType::FLOAT32
}

fn is_one_value(tensors: &Tensors, row: usize, rules: Rules) -> bool {
    tensors.rank() == 0 || tensors.rank() == 1 && !rules.keeps_types && tensors.range(row).len() == 1
}

fn fit_scalars(view: &View, tensors: &Tensors, target: &Field, rules: Rules) -> RowResult<Column> {
    let found = tensors.dtype();
    let is_number = |dtype: DType| if rules.keeps_types { is_wide_number(dtype) } else { dtype.size() > 0 };
    let is_convertible = |dtype: DType| {
        [found, found.standard()].contains(&dtype)
            || dtype == DType::STRING && found.size() == 0
            || rules.converts_numbers && is_number(dtype) && is_number(found)
    };
    let leaf = target.leaf().filter(|leaf| is_convertible(leaf.dtype));
    let other_row = match leaf {
        Some(_) if tensors.rank() == 0 || tensors.common_length() == Some(1) && is_one_value(tensors, 0, rules) => None,
        _ => view.valid_rows().find(|row| leaf.is_none() || !is_one_value(tensors, *row, rules)),
    };
    let (Some(leaf), None) = (leaf, other_row) else {
        return Err(mismatch(view, target, other_row.unwrap_or(0), rules));
    };
    let values =
        cast(&tensors.values, leaf, rules).map_err(|error| error.map_row(|at| tensors.row_of(at, view.len())))?;
    let has_every_row = matches!(tensors.layout, Layout::Fixed { .. }) || values.len() == view.len();
    let nulls = view.nulls.clone().filter(|_| has_every_row);
    let column = match target.data_type() {
        DataType::Boolean => {
            let bits = BooleanBuffer::collect_bool(values.len(), |position| values.bytes[position] != 0);
            Column::new(target.clone(), Arc::new(BooleanArray::new(bits, nulls)))
        }
        _ => values.into_column(nulls)?,
    };
    if has_every_row {
        return Ok(column);
    }
    interleave(&[column], (0..view.len()).map(|row| view.is_valid(row).then(|| (0, tensors.start(row)))))
}

fn fit_lists(
    view: &View,
    offsets: &OffsetBuffer<i32>,
    items: &View,
    target: &FieldRef,
    rules: Rules,
) -> RowResult<Column> {
    let row_of = |item| offsets.partition_point(|offset| *offset as usize <= item) - 1;
    let items = fit(items, target, rules).map_err(|error| error.map_row(row_of))?;
    Ok(items.into_lists(offsets.clone(), view.nulls.clone())?)
}

fn fit_struct(view: &View, target: &Field, rules: Rules) -> RowResult<Column> {
    let in_field = |name: &str| {
        let step = view.column.field.step_to(name);
        move |error: RowError| error.in_field(&step)
    };
    let rules = Rules { keeps_types: rules.keeps_types && view.role != Some(Role::Features), ..rules };
    let mut children: HashMap<_, _> = view.children().iter().map(|child| (child.name(), child)).collect();
    let mut fitted = Vec::new();
    for field in target.children() {
        fitted.push(match children.remove(field.name().as_str()) {
            Some(child) => fit(child, field, rules).map_err(|error| in_field(field.name())(error))?,
            None => Column::nulls(field.clone(), view.len()),
        });
    }
    let late = children.values().filter_map(|child| Some((first_value(child, rules)?, child.name())));
    if let Some((row, name)) = late.min() {
        return Err(in_field(name)(late_field(row)));
    }
    Ok(Column::structure(None, fitted, view.len(), view.nulls.clone())?)
}

/// The first row that has anything to lose. A dict or a tuple has only what its fields have.
fn first_value(view: &View, rules: Rules) -> Option<usize> {
    let mut rows = view.valid_rows();
    match (&view.form, view.role) {
        (Form::List(offsets, _), _) if rules.is_message => rows.find(|row| offsets[row + 1] > offsets[*row]),
        (Form::Tensors(tensors), _) if rules.is_message => rows.find(|row| !tensors.range(*row).is_empty()),
        (Form::Struct(children), role) if role != Some(Role::Object) => {
            children.iter().filter_map(|child| first_value(child, rules)).min()
        }
        _ => rows.next(),
    }
}

/// At most one of the alternatives has a value in each row.
fn fit_alternatives(alternatives: &[View], target: &FieldRef, rows: usize, rules: Rules) -> RowResult<Column> {
    let (mut fitted, mut errors) = (Vec::new(), Vec::new());
    for alternative in alternatives {
        match fit(alternative, target, rules) {
            Ok(column) => fitted.push(column),
            Err(error) => errors.push(error),
        }
    }
    if let Some(earliest) = errors.into_iter().min_by_key(|error| error.row) {
        return Err(earliest);
    }
    fitted.retain(|column| column.array.logical_null_count() < rows);
    match &fitted[..] {
        [] => Ok(Column::nulls(target.clone(), rows)),
        [only] => Ok(only.clone()),
        _ => {
            let pick = |row| fitted.iter().position(|column| column.array.is_valid(row)).map(|source| (source, row));
            interleave(&fitted, (0..rows).map(pick))
        }
    }
}

/// Each pick is a column and a row of it, or else a null.
pub fn interleave(
    columns: &[Column],
    picks: impl ExactSizeIterator<Item = Option<(usize, usize)>>,
) -> RowResult<Column> {
    let sources: Vec<_> = columns.iter().map(|column| column.array.to_data()).collect();
    if sources.iter().any(|source| source.data_type() != sources[0].data_type()) {
        return Err(error!(Unsupported, "its values have types that cannot be combined").into());
    }
    let mut output = MutableArrayData::try_new(sources.iter().collect(), true, picks.len())?;
    for pick in picks {
        match pick {
            Some((source, row)) => output.try_extend(source, row, row + 1)?,
            None => output.try_extend_nulls(1)?,
        }
    }
    Ok(Column { field: columns[0].field.clone(), array: make_array(output.freeze()) })
}

#[cold]
fn late_field(row: usize) -> RowError {
    let error = error!(Unsupported, "this field was not known when the columns were chosen, and would be lost");
    RowError::new(row, error.with_reason(Reason::LateField))
}

#[cold]
fn mismatch(view: &View, target: &Field, row: usize, rules: Rules) -> RowError {
    let describe = |field: &Field| match field.data_type() {
        DataType::Struct(_) if !matches!(field.role(), Some(Role::Tensor | Role::Ragged)) => "a struct".to_owned(),
        _ => field.leaf().map_or("a list".to_owned(), |leaf| leaf.dtype.to_string()),
    };
    let found = match view.tensors() {
        Some(tensors) if target.leaf().is_some() && is_one_value(tensors, row, rules) => tensors.dtype().to_string(),
        _ => describe(&view.column.field),
    };
    let error = error!(Unsupported, "it is {found} here, but {} earlier", describe(target));
    RowError::new(row, error.with_reason(Reason::ChangedType))
}
