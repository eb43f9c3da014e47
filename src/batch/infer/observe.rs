//! Finds the type of one batch's values, or of a spec, in the normal form.

use arrow_schema::{DataType, Field};

use super::VARIES;
use super::merge::{merge, with_metadata_of};
use crate::batch::field::{self, DENSE_SHAPE, FOREIGN, LENGTH, ORIGINAL, TEXT, list_of, struct_of};
use crate::batch::{FieldExt, Form, Layout, Leaf, Role, Tensors, View};
use crate::tensor::DType;
use crate::tensor::spec::{Shape, Spec};

/// The narrowest type that holds the values of one batch.
pub fn observe(view: &View) -> Field {
    type_of(view, true, false)
}

pub(super) fn type_of(view: &View, finds_text: bool, is_flat: bool) -> Field {
    let own = &*view.column.field;
    let finds_text = finds_text || own.entry(TEXT).is_some();
    let observe = |inner: &View| type_of(inner, finds_text, is_flat);
    let found = match &view.form {
        Form::Null if let Some(spec) = own.declared_spec() => {
            of_spec(&spec, Leaf { is_text: finds_text, ..DType::STRING.into() })
        }
        Form::Null => field::item(DataType::Null),
        Form::Tensors(tensors) => with_marks_inside(of_tensors(view, tensors, finds_text), own),
        Form::List(..) if is_flat => list_of(field::item(DataType::Null)).with_role(view.role),
        Form::List(offsets, items) => {
            with_length(list_of(observe(items)), view.valid_rows().map(|row| (offsets[row + 1] - offsets[row]) as u64))
                .with_role(view.role)
        }
        Form::Struct(children) if view.role == Some(Role::Choice) || view.role == Some(Role::Map) && !is_flat => {
            // The rows that were taken from a batch keep the types of those that were not.
            let is_used =
                |child: &&View| view.role == Some(Role::Map) || !finds_text || child.valid_rows().next().is_some();
            let merged = children
                .iter()
                .filter(is_used)
                .fold(field::item(DataType::Null), |all, child| merge(&all, &observe(child)));
            // A map's keys are data, so it has one field, for all its values.
            if view.role == Some(Role::Map) { struct_of(view.role, [merged.with_name("value")]) } else { merged }
        }
        Form::Struct(children) if view.role == Some(Role::Sparse) => {
            let shape = |row| Some(view.part("denseShape", row)?.sizes(row).map(Some).collect());
            with_dense_shape(struct_of(view.role, children.iter().map(observe)), view.valid_rows().map(shape).collect())
        }
        Form::Struct(children) => struct_of(view.role, children.iter().map(observe)),
    };
    with_metadata_of(found, own)
}

fn of_tensors(view: &View, tensors: &Tensors, finds_text: bool) -> Field {
    let Leaf { dtype, is_text, is_plain } = tensors.values.leaf;
    let is_text =
        is_text || finds_text && dtype == DType::STRING && !is_plain && tensors.values.first_binary().is_none();
    (0..tensors.rank()).rev().fold(Leaf { dtype, is_text, is_plain }.field(), |items, axis| match tensors.layout {
        Layout::Fixed { .. } => with_length(list_of(items), [tensors.dimension(0, axis)]),
        Layout::Varying { .. } if axis > 0 => with_length(list_of(items), [tensors.dimension(0, axis)]),
        _ if view.nulls.is_none()
            && let Some(length) = tensors.common_length() =>
        {
            with_length(list_of(items), [length])
        }
        _ => with_length(list_of(items), view.valid_rows().map(|row| tensors.dimension(row, axis))),
    })
}

/// A tensor has no field for each level of its lists, so what a file says of their items is taken from the column's type.
fn with_marks_inside(found: Field, own: &Field) -> Field {
    fn descend(found: &Field, levels: usize, own: &Field) -> Field {
        match found.items() {
            Some(items) if levels > 0 => {
                found.clone().with_data_type(DataType::List(descend(items, levels - 1, own).into()))
            }
            _ => {
                let marks = [FOREIGN, ORIGINAL].into_iter().filter_map(|key| Some((key, own.entry(key)?)));
                marks.fold(with_marks_inside(found.clone(), own), |field, (key, json)| field.with_entry(key, json))
            }
        }
    }
    match own.items() {
        Some(items) => descend(&found, own.fixed_shape().map_or(1, |shape| shape.len()), items),
        None => found,
    }
}

fn of_spec(spec: &Spec, strings: Leaf) -> Field {
    let tensor = |dtype: DType, sizes: &[Option<u64>]| {
        let leaf = if dtype == DType::STRING { strings } else { dtype.into() };
        sizes.iter().rev().fold(leaf.field(), |items, size| with_length(list_of(items), *size))
    };
    let known = |dtype: &DType, shape: &Shape| shape.clone().filter(|_| *dtype != DType::VARIANT);
    let unknown = || field::item(DataType::Null);
    let tuple = |items: Vec<Field>| {
        struct_of(
            Some(Role::Tuple),
            items.into_iter().enumerate().map(|(index, item)| item.with_name(index.to_string())),
        )
    };
    match spec {
        Spec::Tensor(dtype, shape, _) | Spec::Ragged(dtype, shape, 0, _) => {
            known(dtype, shape).map_or_else(unknown, |sizes| tensor(*dtype, &sizes))
        }
        Spec::Ragged(dtype, shape, rank, splits) => known(dtype, shape).map_or_else(unknown, |sizes| {
            let values = tensor(*dtype, &[&[None], sizes.get(*rank as usize + 1..).unwrap_or_default()].concat());
            let levels = tuple(vec![tensor(*splits, &[None]); *rank as usize]);
            struct_of(Some(Role::Ragged), [values.with_name("values"), levels.with_name("rowSplits")])
        }),
        Spec::Sparse(dtype, _) => {
            let parts = [("indices", DType::INT64, 2), ("values", *dtype, 1), ("denseShape", DType::INT64, 1)];
            struct_of(
                Some(Role::Sparse),
                parts.map(|(name, dtype, rank)| tensor(dtype, &vec![None; rank]).with_name(name)),
            )
        }
        Spec::Optional(inner) => struct_of(Some(Role::Optional), [of_spec(inner, strings).with_name("value")]),
        Spec::Tuple(items) => tuple(items.iter().map(|item| of_spec(item, strings)).collect()),
        Spec::Dict(_, fields) => {
            struct_of(None, fields.iter().map(|(key, spec)| of_spec(spec, strings).with_name(key)))
        }
        Spec::None => unknown(),
    }
}

fn with_length(list: Field, lengths: impl IntoIterator<Item = u64>) -> Field {
    let mut lengths = lengths.into_iter();
    match lengths.next() {
        Some(first) if lengths.all(|length| length == first) => list.with_entry(LENGTH, first.to_string()),
        Some(_) => list.with_entry(LENGTH, VARIES),
        None => list,
    }
}

/// The shape that the sparse tensors of an inferred type have in common.
pub fn dense_shape(sparse: &Field) -> Shape {
    serde_json::from_str(sparse.entry(DENSE_SHAPE)?).ok()?
}

pub(super) fn with_dense_shape(sparse: Field, shapes: Vec<Shape>) -> Field {
    let common = shapes.into_iter().reduce(|a, b| {
        let (a, b) = a.zip(b).filter(|(a, b)| a.len() == b.len())?;
        Some(a.into_iter().zip(b).map(|(a, b)| a.filter(|_| a == b)).collect())
    });
    // JavaScript's numbers do not hold a larger size.
    let sizes = |shape: Vec<Option<u64>>| shape.into_iter().map(|size| size.filter(|size| size >> 53 == 0)).collect();
    let json = common.and_then(|shape| serde_json::to_string::<Shape>(&shape.map(sizes)).ok());
    json.into_iter().fold(sparse, |sparse, json| sparse.with_entry(DENSE_SHAPE, json))
}
