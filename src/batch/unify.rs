//! Joins columns whose types differ, as those of two batches of `Example`s may.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::make_array;
use arrow_buffer::{BooleanBuffer, NullBuffer, OffsetBuffer};
use arrow_data::transform::MutableArrayData;
use arrow_schema::DataType;

use super::fit::nest::items_of;
use super::{Builder, Cell, Column, FieldExt, Form, Role, Values, View, check_empty_slots};
use crate::error::Result;
use crate::numbering::Numbering;
use crate::tensor::Items;

/// The rows of one or more columns. Whatever has one type in all of them keeps it.
pub fn join(columns: &[Column]) -> Result<Column> {
    let has_type = |column: &&Column| *column.field.data_type() != DataType::Null;
    let first = &columns.iter().find(has_type).unwrap_or(&columns[0]).field;
    let typed =
        |column: &Column| if has_type(&column) { column.clone() } else { Column::nulls(first.clone(), column.len()) };
    let columns: Vec<_> = columns.iter().map(typed).collect();
    let rows = columns.iter().map(Column::len).sum();
    if columns
        .iter()
        .all(|column| column.field.data_type() == first.data_type() && column.field.metadata() == first.metadata())
    {
        let data: Vec<_> = columns.iter().map(|column| column.array.to_data()).collect();
        let mut joined = MutableArrayData::try_new(data.iter().collect(), false, rows)?;
        columns.iter().enumerate().try_for_each(|(position, column)| joined.try_extend(position, 0, column.len()))?;
        return Ok(Column { field: first.clone(), array: make_array(joined.freeze()) });
    }
    let valid = columns.iter().flat_map(|column| (0..column.len()).map(|row| column.array.is_valid(row)));
    let nulls = Some(NullBuffer::new(BooleanBuffer::from_iter(valid))).filter(|nulls| nulls.null_count() > 0);
    let are_all =
        |is: fn(&Column) -> bool| columns.iter().all(|column| is(column) && column.field.role() == first.role());
    let joined = if are_all(|column| {
        column.array.as_struct_opt().is_some() && !column.field.role().is_some_and(Role::is_wrapper)
    }) {
        Column::structure(None, join_fields(&columns, rows)?, rows, nulls)?
    } else if are_all(|column| column.array.as_list_opt::<i32>().is_some()) {
        let items = join(&columns.iter().map(items_of).collect::<Vec<_>>())?;
        // Values of several types in a tensor would make it a list.
        if columns.iter().all(|column| column.view().tensors().is_some()) && items.view().tensors().is_none() {
            return copy_rows(&columns, rows);
        }
        let lengths = columns.iter().flat_map(|column| column.array.as_list::<i32>().offsets().lengths());
        items.into_lists(OffsetBuffer::from_lengths(lengths), nulls)?
    } else {
        return copy_rows(&columns, rows);
    };
    Ok(joined.described_as(first))
}

fn join_fields(structs: &[Column], rows: usize) -> Result<Vec<Column>> {
    let (mut names, mut fields) = (Numbering::default(), Vec::new());
    for (position, column) in structs.iter().enumerate() {
        for child in column.children() {
            let name = child.name().to_owned();
            names.item(name.as_bytes(), &mut fields, Vec::new).push((position, child));
        }
    }
    let filled = |parts: &Vec<(usize, Column)>| parts.iter().map(|(_, part)| part.len()).sum::<usize>();
    check_empty_slots(fields.iter().map(|parts| (rows - filled(parts)) as u64).sum(), rows)?;
    let field = |parts: Vec<(usize, Column)>| {
        let mut all: Vec<_> =
            structs.iter().map(|column| Column::nulls(parts[0].1.field.clone(), column.len())).collect();
        parts.into_iter().for_each(|(position, part)| all[position] = part);
        join(&all)
    };
    fields.into_iter().map(field).collect()
}

fn copy_rows(columns: &[Column], rows: usize) -> Result<Column> {
    let (mut builder, mut next) = (Builder::default(), 0..);
    for view in columns.iter().map(Column::view) {
        (0..view.len()).zip(&mut next).try_for_each(|(from, row)| builder.copy(row, &view, from))?;
    }
    Ok(builder.finish(rows)?.map_field(|field| field.with_meaning_of(&columns[0].field)))
}

impl Builder {
    /// Gives `row` the value that the row `from` of a view has.
    pub fn copy(&mut self, row: usize, view: &View, from: usize) -> Result<()> {
        let view = match view.cell(from) {
            Cell::Missing => return Ok(()),
            Cell::Null => {
                self.null(row);
                return Ok(());
            }
            Cell::Value(view) => view,
        };
        match &view.form {
            Form::Null => Ok(()),
            Form::Tensors(tensors) => {
                let values = &tensors.values;
                values.append_to(self.tensor(row, values.leaf, &tensors.shape(from)), tensors.range(from))
            }
            Form::List(offsets, items) => {
                let mut list = self.list(row, view.role);
                (offsets[from]..offsets[from + 1]).try_for_each(|item| {
                    let (builder, row) = list.item();
                    builder.copy(row, items, item as usize)
                })
            }
            Form::Struct(children) => {
                let fields = self.fields(row, view.role);
                children.iter().try_for_each(|child| fields.get(child.name()).copy(row, child, from))
            }
        }
    }
}

impl Values {
    pub fn append_to(&self, items: &mut Items, mut positions: Range<usize>) -> Result<()> {
        match self.offsets {
            Some(_) => positions.try_for_each(|position| items.push_string(self.get(position))),
            None => items.push_bytes(self.slice(positions)),
        }
    }
}
