//! Tells whether values are among those that an inferred type describes.

use std::collections::HashMap;

use arrow_schema::{DataType, Field};

use super::{VARIES, alternatives, observe};
use crate::batch::field::{FOREIGN, LENGTH};
use crate::batch::{FieldExt, Form, Role, View};
use crate::error;
use crate::error::Error;

/// Describes the first thing in the values that the type does not allow. A missing value fits any type.
pub fn misfit(schema: &Field, values: &View) -> Option<Error> {
    values.valid_rows().next()?;
    match (&values.form, alternatives(schema).into_iter().find(|each| is_struct_like(each, values.role))) {
        (Form::Struct(kinds), _) if values.role == Some(Role::Choice) => {
            kinds.iter().find_map(|kind| misfit(schema, kind))
        }
        // A field that these rows lack may belong to other rows of their batch.
        (Form::Struct(fields), Some(known))
            if values.role.is_none_or(|role| role != Role::Map && !role.is_wrapper()) =>
        {
            let known = children_by_name(known);
            fields.iter().filter(|field| field.valid_rows().next().is_some()).find_map(|field| {
                let error = known.get(field.name()).map_or_else(|| Some(unknown()), |known| misfit(known, field));
                Some(error?.in_field(field.name()))
            })
        }
        _ => misfit_of_type(schema, &observe(values)),
    }
}

fn misfit_of_type(schema: &Field, found: &Field) -> Option<Error> {
    alternatives(found).into_iter().find_map(|found| {
        let Some(known) = alternatives(schema).into_iter().find(|known| is_same_kind(known, found)) else {
            let known: Vec<_> = alternatives(schema).into_iter().map(describe).collect();
            let known = if known.is_empty() { "no values".to_owned() } else { known.join(" or ") };
            return Some(error!(Mismatch, "has {}, but the schema has {known}", describe(found)));
        };
        match (known.data_type(), found.data_type()) {
            (DataType::Utf8, DataType::Binary) => Some(error!(Mismatch, "is not UTF-8 text, as it is in the schema")),
            (DataType::List(known_items), DataType::List(items)) => match (known.entry(LENGTH), found.entry(LENGTH)) {
                (Some(length), Some(own)) if length != VARIES && length != own => {
                    let own = if own == VARIES { "several lengths".to_owned() } else { format!("the length {own}") };
                    Some(error!(Mismatch, "has {own}, but the schema has the length {length}"))
                }
                _ => misfit_of_type(known_items, items),
            },
            _ => {
                let known = children_by_name(known);
                found.children().iter().filter(|field| !field.data_type().is_null()).find_map(|field| {
                    let known = known.get(field.name().as_str());
                    Some(
                        known
                            .map_or_else(|| Some(unknown()), |known| misfit_of_type(known, field))?
                            .in_field(field.name()),
                    )
                })
            }
        }
    })
}

fn children_by_name(field: &Field) -> HashMap<&str, &Field> {
    field.children().iter().map(|child| (child.name().as_str(), &**child)).collect()
}

fn unknown() -> Error {
    error!(Mismatch, "the schema has no such field")
}

/// A dict is a dict whether its keys are fixed, as the columns of a table are, or may be missing.
fn is_struct_like(field: &Field, role: Option<Role>) -> bool {
    let dict_as_none = |role: Option<Role>| role.filter(|role| !matches!(role, Role::Object | Role::Features));
    matches!(field.data_type(), DataType::Struct(_)) && dict_as_none(field.role()) == dict_as_none(role)
}

fn is_same_kind(known: &Field, found: &Field) -> bool {
    known.entry(FOREIGN) == found.entry(FOREIGN)
        && match found.data_type() {
            DataType::List(_) => known.items().is_some(),
            DataType::Struct(_) => is_struct_like(known, found.role()),
            _ => known.leaf().map(|leaf| leaf.dtype) == found.leaf().map(|leaf| leaf.dtype),
        }
}

fn describe(field: &Field) -> String {
    match (field.leaf(), field.items()) {
        _ if field.entry(FOREIGN).is_some() => {
            format!("values of the type {}", field.entry(FOREIGN).unwrap_or_default())
        }
        (Some(leaf), _) => format!("{} values", leaf.dtype),
        (_, Some(_)) => "lists".to_owned(),
        _ => "groups of fields".to_owned(),
    }
}
