//! Merges two types that are in the normal form.

use std::collections::HashMap;

use arrow_schema::{DataType, Field, FieldRef};

use super::observe::{dense_shape, with_dense_shape};
use super::{VARIES, alternatives};
use crate::batch::field::{self, DENSE_SHAPE, FOREIGN, LENGTH, ORIGINAL, SHAPE, struct_of};
use crate::batch::{FieldExt, Role};

/// Gives `field` the name of `other`, and the metadata that does not depend on the type.
pub(super) fn with_metadata_of(field: Field, other: &Field) -> Field {
    let kept = other
        .metadata()
        .iter()
        .filter(|(key, _)| ![field::ROLE, field::DTYPE, SHAPE, LENGTH, DENSE_SHAPE].contains(&key.as_str()));
    kept.fold(field.with_name(other.name()), |field, (key, value)| field.with_entry(key, value))
}

/// The narrowest type that holds the values of both. It has the name of the first.
pub fn merge(a: &Field, b: &Field) -> Field {
    if a == b {
        return a.clone();
    }
    let mut merged: Vec<Field> = alternatives(a).into_iter().cloned().collect();
    for new in alternatives(b) {
        match merged.iter_mut().find_map(|known| Some((merge_same_kind(known, new)?, known))) {
            Some((both, known)) => *known = both,
            None => merged.push(new.clone()),
        }
    }
    let field = match merged.len() {
        0 | 1 => merged.pop().unwrap_or_else(|| field::item(DataType::Null)),
        _ => struct_of(
            Some(Role::Choice),
            merged.into_iter().enumerate().map(|(index, each)| each.with_name(index.to_string())),
        ),
    };
    let field = with_metadata_of(with_metadata_of(field, b), a);
    if a.entry(ORIGINAL) == b.entry(ORIGINAL) { field } else { without_original(field) }
}

/// What one file says of a field, such as that it is required, does not hold for the values of another.
fn without_original(mut field: Field) -> Field {
    field.metadata_mut().remove(ORIGINAL);
    field
}

fn merge_same_kind(a: &Field, b: &Field) -> Option<Field> {
    match (a.data_type(), b.data_type()) {
        _ if a.entry(FOREIGN) != b.entry(FOREIGN) => None,
        (DataType::List(first), DataType::List(second)) => {
            let list = a.clone().with_data_type(DataType::List(merge(first, second).into()));
            Some(match (a.entry(LENGTH), b.entry(LENGTH)) {
                (Some(first), Some(second)) if first != second => list.with_entry(LENGTH, VARIES),
                (None, Some(second)) => list.with_entry(LENGTH, second),
                _ => list,
            })
        }
        (DataType::Struct(first), DataType::Struct(second)) if a.role() == b.role() => {
            let shapes = [a, b].into_iter().filter(|each| each.entry(DENSE_SHAPE).is_some()).map(dense_shape).collect();
            Some(with_dense_shape(
                a.clone().with_data_type(DataType::Struct(merge_children(first, second).into())),
                shapes,
            ))
        }
        _ => {
            let (first, second) = (a.leaf()?, b.leaf()?);
            (first.dtype == second.dtype).then(|| if first.is_text { b } else { a }.clone())
        }
    }
}

/// A new field goes behind the one that it follows in `second`, or at the end if it follows no known one.
fn merge_children(first: &[FieldRef], second: &[FieldRef]) -> Vec<FieldRef> {
    let positions: HashMap<_, _> = first.iter().enumerate().map(|(position, child)| (child.name(), position)).collect();
    let alone = |child: &FieldRef| match child.entry(ORIGINAL) {
        Some(_) => without_original(Field::clone(child)).into(),
        None => child.clone(),
    };
    let (mut merged, mut last): (Vec<_>, Vec<_>) = (first.iter().map(|child| vec![alone(child)]).collect(), Vec::new());
    let mut latest = None;
    for child in second {
        match positions.get(child.name()) {
            Some(&position) => {
                merged[position][0] = merge(&first[position], child).into();
                latest = Some(position);
            }
            None => latest.map_or(&mut last, |position| &mut merged[position]).push(alone(child)),
        }
    }
    merged.into_iter().flatten().chain(last).collect()
}
