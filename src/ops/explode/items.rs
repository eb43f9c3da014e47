//! Makes the columns of the new elements: the items of the sequence, and repeats of everything else.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::make_array;
use arrow_buffer::{BooleanBuffer, NullBuffer};
use arrow_data::transform::MutableArrayData;
use arrow_schema::{DataType, Field};

use super::Pick;
use super::lengths::no_sequence;
use crate::batch::field::{self, ITEM, SPEC};
use crate::batch::fit::nest::items_of;
use crate::batch::{Builder, Column, FieldExt, Form, Role, Tensors, View, infer};
use crate::dataset::paths::{groups_in, is_choice, is_group};
use crate::error;
use crate::error::Result;
use crate::tensor::spec::Spec;
use crate::tensor::{Items, Tensor, Value};

/// Turns each list of structs on the way to a field into a struct of lists, so that the field is a sequence itself.
pub fn without_lists_on_the_way(column: Column, keys: &[String]) -> Result<Column> {
    let [key, rest @ ..] = keys else { return Ok(column) };
    if !groups_in(&column.field).iter().any(|group| group.child(key).is_some()) {
        return Ok(column);
    }
    if column.field.items().is_some() {
        let Some(lists) = column.array.as_list_opt::<i32>().filter(|_| is_group(&items_of(&column).field)) else {
            let error = error!(
                InvalidArgument,
                "\"{key}\" is inside the list \"{}\", not all of whose items are objects",
                column.name()
            );
            return Err(error.with_advice("Give `explode` that list").with_option("explode"));
        };
        let (items, nulls) = (items_of(&column), column.array.nulls());
        let divide =
            |each: Column| Ok(each.clone().into_lists(lists.offsets().clone(), nulls.cloned())?.named(each.name()));
        let fields = items.children().into_iter().map(divide).collect::<Result<_>>()?;
        let group = Column::structure(items.field.role(), fields, column.len(), nulls.cloned())?;
        return without_lists_on_the_way(group.named(column.name()), keys);
    }
    let child = |child: Column| match child.name() {
        _ if is_choice(&column.field) => without_lists_on_the_way(child, keys),
        name if name == key => without_lists_on_the_way(child, rest),
        _ => Ok(child),
    };
    column.with_children(column.children().into_iter().map(child).collect::<Result<_>>()?)
}

/// One row for each picked item, which takes the place of the sequence that `keys` lead to.
pub fn spread(column: &Column, keys: &[String], picks: &[Pick]) -> Result<Column> {
    let [key, rest @ ..] = keys else {
        return Ok(items(&column.view(), picks)?.map_field(|field| field.with_entry(ITEM, "")));
    };
    if !is_group(&column.field) && !is_choice(&column.field) {
        return repeat(column, picks);
    }
    let child = |child: &Column| match child.name() {
        _ if is_choice(&column.field) => spread(child, keys, picks),
        name if name == key => spread(child, rest, picks),
        _ => repeat(child, picks),
    };
    with_rows_of(column, column.children().iter().map(child).collect::<Result<_>>()?, picks)
}

fn count(picks: &[Pick]) -> usize {
    picks.iter().map(|(_, items)| items.len()).sum()
}

/// A struct like `column`, with one row for each picked item. A spec that described the whole no longer does.
fn with_rows_of(column: &Column, children: Vec<Column>, picks: &[Pick]) -> Result<Column> {
    let valid = |nulls: &NullBuffer| {
        BooleanBuffer::from_iter(picks.iter().flat_map(|(row, items)| items.clone().map(|_| nulls.is_valid(*row))))
    };
    let nulls = column.array.nulls().map(|nulls| NullBuffer::new(valid(nulls))).filter(|nulls| nulls.null_count() > 0);
    Ok(Column::structure(None, children, count(picks), nulls)?.described_as(&column.field).map_field(|mut field| {
        field.metadata_mut().remove(SPEC);
        field
    }))
}

fn repeat(column: &Column, picks: &[Pick]) -> Result<Column> {
    take(column, count(picks), &mut picks.iter().flat_map(|(row, items)| items.clone().map(move |_| Ok(*row..row + 1))))
}

/// Each run is some rows of the column, or a number of nulls.
fn take(
    column: &Column,
    rows: usize,
    runs: &mut dyn Iterator<Item = std::result::Result<Range<usize>, usize>>,
) -> Result<Column> {
    let data = column.array.to_data();
    let mut output = MutableArrayData::try_new(vec![&data], *data.data_type() != DataType::Null, rows)?;
    for run in runs {
        match run {
            Ok(Range { start, end }) => output.try_extend(0, start, end)?,
            Err(nulls) => output.try_extend_nulls(nulls)?,
        }
    }
    Ok(Column { field: column.field.clone(), array: make_array(output.freeze()) })
}

/// The picked items of a sequence. A field that a row lacks is missing from all that row's items.
fn items(view: &View, picks: &[Pick]) -> Result<Column> {
    let (column, field) = (&view.column, &*view.column.field);
    let from = |all: &Column, start: &dyn Fn(usize) -> usize| {
        let run = |(row, items): &Pick| match view.is_valid(*row) {
            true => Ok(start(*row) + items.start..start(*row) + items.end),
            false => Err(items.len()),
        };
        take(all, count(picks), &mut picks.iter().map(run))
    };
    let found = match (field.data_type(), view.children()) {
        (DataType::Null, _) => Column::nulls(column.field.clone(), count(picks)),
        (DataType::List(_), _) => {
            from(&items_of(column), &|row| column.array.as_list::<i32>().offsets()[row] as usize)?
        }
        (DataType::FixedSizeList(inner, _), _) => {
            let shape = field.fixed_shape().unwrap_or_default();
            let values = Column { field: inner.clone(), array: column.array.as_fixed_size_list().values().clone() };
            let total = usize::try_from(shape[0].saturating_mul(view.len() as u64))
                .map_err(|_| error!(Limit, "it has too many items"))?;
            from(&values.into_tensors(&shape[1..], total)?, &|row| row * shape[0] as usize)?
        }
        (_, children) if is_group(field) => {
            with_rows_of(column, children.iter().map(|child| items(child, picks)).collect::<Result<_>>()?, picks)?
        }
        (_, [only]) if is_choice(field) => items(only, picks)?,
        // Without rows, only the type is wanted, which copying them would not show.
        (_, alternatives) if is_choice(field) && view.is_empty() => {
            let item_type = |each: &View| {
                Ok(if each.column.field.leaf().is_some() { each.column.clone() } else { items(each, picks)? }.field)
            };
            let types = alternatives.iter().map(item_type).collect::<Result<Vec<_>>>()?;
            Column::nulls(
                types.iter().fold(field::item(DataType::Null), |all, each| infer::merge(&all, each)).into(),
                0,
            )
        }
        _ => {
            let (mut builder, mut next) = (Builder::default(), 0..);
            for (row, items) in picks {
                items
                    .clone()
                    .zip(&mut next)
                    .try_for_each(|(item, at)| copy_item(&mut builder, at, view, *row, item))?;
            }
            builder.finish(count(picks))?
        }
    };
    let spec =
        field.declared_spec().map(|spec| item_spec(spec).map_err(|error| error.in_field(field.name()))).transpose()?;
    let describe =
        |own: Field| spec.iter().fold(own.with_meaning_of(field), |own, spec| own.with_entry(SPEC, spec.to_json()));
    Ok(found.map_field(describe))
}

/// Gives the row `at` of the builder one item of a row's sequence, whatever form that has.
fn copy_item(builder: &mut Builder, at: usize, view: &View, row: usize, item: usize) -> Result<()> {
    let Some(view) = view.value(row) else { return Ok(()) };
    match (&view.form, view.role) {
        (Form::Null, _) => Ok(()),
        (Form::Tensors(tensors), _) => {
            let shape: Vec<_> = tensors.dimensions(row).skip(1).collect();
            tensors
                .values
                .append_to(builder.tensor(at, tensors.values.leaf, &shape), positions(tensors, row, item..item + 1))
        }
        (Form::List(offsets, items), _) => builder.copy(at, items, offsets[row] as usize + item),
        (Form::Struct(_), Some(Role::Ragged)) => builder.value(at, ragged_item(view, row, item)?),
        (Form::Struct(held), Some(Role::Optional)) => {
            held.iter().try_for_each(|held| copy_item(builder, at, held, row, item))
        }
        (Form::Struct(children), role) => {
            let fields = builder.fields(at, role);
            children.iter().try_for_each(|child| copy_item(fields.get(child.name()), at, child, row, item))
        }
    }
}

/// The positions of the values in some steps of the first dimension of a row's tensor.
fn positions(tensors: &Tensors, row: usize, steps: Range<usize>) -> Range<usize> {
    let size = tensors.dimensions(row).skip(1).fold(1, u64::saturating_mul) as usize;
    tensors.start(row) + steps.start * size..tensors.start(row) + steps.end * size
}

/// It has one level of splits fewer, and is dense if that leaves none.
fn ragged_item(view: &View, row: usize, item: usize) -> Result<Value> {
    let Some(tensors) = view.part("values", row) else { return Ok(Value::None) };
    let (mut range, mut row_splits) = (item..item + 1, Vec::new());
    for (level, splits) in view.row_splits(row).enumerate() {
        let split = |at: usize| splits.values.number(splits.start(row) + at).to_integer().unwrap_or(0) as i64;
        let own = (range.start..=range.end).map(|at| split(at) - split(range.start));
        row_splits.extend((level > 0).then(|| Tensor::from_integers(splits.dtype(), own)));
        range = split(range.start) as usize..split(range.end) as usize;
    }
    let shape = [range.len() as u64].into_iter().chain(tensors.dimensions(row).skip(1)).collect();
    let mut values = Tensor { dtype: tensors.dtype(), shape, items: Items::default() };
    tensors.values.append_to(&mut values.items, positions(tensors, row, range))?;
    Ok(if row_splits.is_empty() { Value::Tensor(values) } else { Value::Ragged { values, row_splits } })
}

fn item_spec(spec: Spec) -> Result<Spec> {
    let inner = |shape: Option<Vec<_>>| match shape {
        Some(sizes) if sizes.is_empty() => Err(no_sequence("a single value")),
        _ => Ok(shape.map(|sizes| sizes[1..].to_vec())),
    };
    Ok(match spec {
        Spec::Tensor(dtype, shape, name) => Spec::Tensor(dtype, inner(shape)?, name),
        Spec::Ragged(dtype, shape, 0 | 1, _) => Spec::Tensor(dtype, inner(shape)?, String::new()),
        Spec::Ragged(dtype, shape, rank, splits) => Spec::Ragged(dtype, inner(shape)?, rank - 1, splits),
        Spec::Sparse(..) => return Err(no_sequence("a sparse tensor")),
        Spec::Optional(held) => item_spec(*held)?,
        Spec::Tuple(items) => Spec::Tuple(items.into_iter().map(item_spec).collect::<Result<_>>()?),
        Spec::Dict(name, fields) => {
            Spec::Dict(name, fields.into_iter().map(|(key, spec)| Ok((key, item_spec(spec)?))).collect::<Result<_>>()?)
        }
        Spec::None => Spec::None,
    })
}
