//! Turns a list of objects into an object of lists, which is how TensorFlow's formats hold a sequence of them.

use crate::batch::{Column, FieldExt, Form, Role, View};
use crate::error::Result;

/// Applies at any depth of objects and lists. Everything else stays as it is.
pub fn transpose(view: &View) -> Result<Column> {
    match (&view.form, view.role) {
        (Form::Struct(fields), Some(Role::Object | Role::Choice)) => {
            view.column.with_children(fields.iter().map(transpose).collect::<Result<_>>()?)
        }
        (Form::List(_, items), None) => match transpose(items)? {
            items if is_object(&items) => Ok(divide(items, view)?.named(view.name())),
            _ => Ok(view.column.clone()),
        },
        _ => Ok(view.column.clone()),
    }
}

/// An object that has no fields could not show how many items there were.
fn is_object(column: &Column) -> bool {
    column.field.role() == Some(Role::Object) && !column.field.children().is_empty()
}

/// Divides the values of each field of `items` among the same lists.
fn divide(items: Column, lists: &View) -> Result<Column> {
    let name = items.name().to_owned();
    let divided = match &lists.form {
        Form::List(offsets, _) if !is_object(&items) => items.into_lists(offsets.clone(), lists.nulls.clone())?,
        _ => {
            let fields = items.children().into_iter().map(|field| divide(field, lists)).collect::<Result<_>>()?;
            Column::structure(Some(Role::Object), fields, lists.len(), lists.nulls.clone())?
        }
    };
    Ok(divided.named(&name))
}
