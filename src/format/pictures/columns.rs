//! Turns the columns of the elements into those of the metadata, which has a row for each picture.

use arrow_array::Array;
use arrow_array::cast::AsArray;
use arrow_buffer::NullBuffer;
use arrow_schema::DataType;

use super::lists::{Lists, Share};
use super::slots::Slot;
use crate::batch::fit::interleave;
use crate::batch::fit::nest::items_of;
use crate::batch::{Column, FieldExt, RowResult};
use crate::error::Result;

/// One picture.
pub struct Line<'a> {
    /// That of its element in the batch.
    pub row: usize,
    /// Its position among the element's pictures.
    pub number: usize,
    pub sequence: usize,
    pub slot: Slot<'a>,
}

/// Calls `change` with each part of a column and its path, the inner ones first. A part that gives `None` is left out.
pub fn rewrite(
    column: Column,
    path: &str,
    change: &mut dyn FnMut(Column, &str) -> Result<Option<Column>>,
) -> Result<Option<Column>> {
    let column = match column.field.data_type() {
        DataType::List(_) => {
            let Some(items) = rewrite(items_of(&column), path, change)? else { return Ok(None) };
            let lists = column.array.as_list::<i32>();
            items.into_lists(lists.offsets().clone(), lists.nulls().cloned())?.described_as(&column.field)
        }
        DataType::Struct(_) => {
            let mut children = Vec::new();
            for child in column.children() {
                let path = column.field.path_to(path, child.name());
                children.extend(rewrite(child, &path, change)?);
            }
            column.with_children(children)?
        }
        _ => column,
    };
    change(column, path)
}

/// Gives a table's column one row for each line.
pub fn spread(column: Column, path: &str, lines: &[Line], lists: &Lists) -> RowResult<Column> {
    let (name, array) = (column.name().to_owned(), column.array.clone());
    let take = |source: Column, pick: &dyn Fn(&Line) -> Option<usize>| {
        Ok(interleave(&[source], lines.iter().map(|line| Some((0, pick(line)?))))?.named(&name))
    };
    match column.field.data_type() {
        DataType::Struct(_) => {
            let spread_child = |child: Column| spread(child.clone(), &format!("{path}.{}", child.name()), lines, lists);
            let children = column.children().into_iter().map(spread_child).collect::<RowResult<_>>()?;
            let nulls: NullBuffer = lines.iter().map(|line| array.is_valid(line.row)).collect();
            Ok(Column::structure(None, children, lines.len(), Some(nulls))?.named(&name))
        }
        DataType::List(_) => match lists.share_of(path) {
            Share::Whole => take(column, &|line| Some(line.row)),
            Share::Once => take(column, &|line| (line.number == 0).then_some(line.row)),
            Share::Item(sequences) => take(items_of(&column), &|line| {
                let offsets = array.as_list::<i32>().offsets();
                let item =
                    offsets[line.row] as usize + line.slot.step.filter(|_| sequences.contains(&line.sequence))?;
                (item < offsets[line.row + 1] as usize).then_some(item)
            }),
        },
        _ => take(column, &|line| Some(line.row)),
    }
}

/// The loader takes `file_name`, and any name that ends with it, for a picture's.
pub fn is_misread(name: &str) -> bool {
    let before = name.strip_suffix('s').unwrap_or(name).strip_suffix("file_name");
    before.is_some_and(|before| before.is_empty() || before.ends_with('_'))
}

/// Renames the columns that the loader would misread, and those whose names are `reserved`.
pub fn with_safe_names(mut columns: Vec<Column>, reserved: &[&str]) -> Vec<Column> {
    for position in 0..columns.len() {
        let name = columns[position].name();
        if reserved.contains(&name) || is_misread(name) {
            let mut name = format!("{name}_stored");
            while columns.iter().any(|other| other.name() == name) {
                name.push('_');
            }
            columns[position] = columns[position].clone().named(&name);
        }
    }
    columns
}
