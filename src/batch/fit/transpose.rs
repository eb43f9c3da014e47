//! Turns a list of objects into an object of lists, which is how TensorFlow's formats hold a sequence of them.

use arrow_schema::Field;

use crate::batch::{Column, FieldExt, Form, Role, View};
use crate::error::Result;

/// Applies at any depth of objects and lists. Everything else stays as it is.
pub fn transpose(view: &View) -> Result<Column> {
    match &view.form {
        _ if !has_list_of_objects(&view.column.field, false) => Ok(view.column.clone()),
        Form::Struct(fields) => view.column.with_children(fields.iter().map(transpose).collect::<Result<_>>()?),
        Form::List(_, items) => match as_object(&transpose(items)?) {
            Some(items) => Ok(divide(items, view)?.named(view.name())),
            None => Ok(view.column.clone()),
        },
        _ => Ok(view.column.clone()),
    }
}

fn has_list_of_objects(field: &Field, is_in_list: bool) -> bool {
    is_in_list && is_object(field)
        || field.items().is_some_and(|items| has_list_of_objects(items, true))
        || field.children().iter().any(|child| has_list_of_objects(child, is_in_list))
}

/// An object that has no fields could not show how many items there were.
fn is_object(field: &Field) -> bool {
    matches!(field.role(), None | Some(Role::Object)) && !field.children().is_empty()
}

/// Objects that have nulls among them are a choice with one type.
fn as_object(column: &Column) -> Option<Column> {
    match &column.children()[..] {
        [only] if column.field.role() == Some(Role::Choice) => as_object(only),
        _ => is_object(&column.field).then(|| column.clone()),
    }
}

/// Divides the values of each field of `items` among the same lists.
fn divide(items: Column, lists: &View) -> Result<Column> {
    let name = items.name().to_owned();
    let divided = match (&lists.form, as_object(&items)) {
        (Form::List(offsets, _), None) => items.into_lists(offsets.clone(), lists.nulls.clone())?,
        (_, object) => {
            let fields = object.iter().flat_map(Column::children).map(|field| divide(field, lists));
            Column::structure(Some(Role::Object), fields.collect::<Result<_>>()?, lists.len(), lists.nulls.clone())?
        }
    };
    Ok(divided.named(&name))
}
