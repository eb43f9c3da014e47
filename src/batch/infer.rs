//! Schema inference: finds one type for the columns of many batches.
//!
//! An inferred type is an Arrow field in a normal form. Every dimension of a tensor is a `List`, with its [`LENGTH`] if
//! that never varies. Strings are `Utf8` if all of them are. A [`Role::Choice`] remains only where the values have
//! types that cannot be merged, and lists them in the order in which they were met. Each sink derives the type that it
//! stores from this one.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_schema::{DataType, Field, FieldRef};

use super::column::Column;
use super::field::{self, DENSE_SHAPE, FieldExt, LENGTH, Leaf, Role, SHAPE, SPEC, TEXT, list_of, struct_of};
use super::view::{Form, Layout, Tensors, View};
use crate::error;
use crate::error::Result;
use crate::tensor::DType;
use crate::tensor::spec::{Shape, Spec};

/// Data in which every element has names of its own would otherwise fill the memory.
pub const MAX_FIELDS: usize = 10_000;
/// A flat table has a cell for every field in every row. It may be wider than a spreadsheet only if some element fills
/// a fair part of its row.
const MAX_SPARSE_CELLS: usize = 16_384;
const CELLS_PER_VALUE: usize = 100;
const VARIES: &str = "?";

/// The type of all the elements so far.
///
/// ```
/// use tfdata_wasm::batch::infer::Inference;
/// use tfdata_wasm::batch::{Builder, FieldExt, Role};
/// use tfdata_wasm::tensor::DType;
///
/// let mut inference = Inference::default();
/// for name in ["a", "b"] {
///     let mut builder = Builder::default();
///     builder.fields(0, Some(Role::Object)).get(name).tensor(0, DType::UINT8, &[2]).push_bytes(&[1, 2])?;
///     inference.add(&builder.finish(1)?.view())?;
/// }
/// assert_eq!(inference.field().child("b").unwrap().common_length(), Some(2));
/// # Ok::<(), tfdata_wasm::error::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Inference {
    field: Field,
    max_fields: usize,
    is_flat: bool,
}

impl Default for Inference {
    fn default() -> Self {
        Self { field: field::item(DataType::Null), max_fields: MAX_FIELDS, is_flat: false }
    }
}

impl Inference {
    /// For a sink that takes only the declared type, whose size the source has limited.
    pub fn unlimited() -> Self {
        Self { max_fields: usize::MAX, ..Self::default() }
    }

    /// For a sink that gives each leaf a cell. Every key of a map is a field, and lists and strings are not examined.
    pub fn flat() -> Self {
        Self { max_fields: MAX_SPARSE_CELLS, is_flat: true, ..Self::default() }
    }

    pub fn add(&mut self, elements: &View) -> Result<()> {
        let found = type_of(elements, !self.is_flat, self.is_flat);
        if self.is_flat && leaf_count(&found) * CELLS_PER_VALUE > self.max_fields {
            let mut filled = vec![0; elements.len()];
            count_values(elements, &mut filled);
            self.max_fields = self.max_fields.max(filled.into_iter().max().unwrap_or(0) * CELLS_PER_VALUE);
        }
        self.include(&found)
    }

    /// Adds a type that is in the normal form already.
    pub fn add_type(&mut self, found: &Field) -> Result<()> {
        if self.is_flat {
            self.max_fields = self.max_fields.max(leaf_count(found));
        }
        self.include(found)
    }

    pub fn field(&self) -> &Field {
        &self.field
    }

    fn include(&mut self, found: &Field) -> Result<()> {
        self.field = merge(&self.field, found);
        let too_many = |limit| format!("the elements have more than {limit} different fields");
        match self.is_flat {
            _ if leaf_count(&self.field) <= self.max_fields => Ok(()),
            true => {
                Err(error!(Limit, "{}, and nearly all cells of the table would be empty", too_many(MAX_SPARSE_CELLS))
                    .with_advice("Select some of the fields, or use JSON lines"))
            }
            false => Err(error!(Limit, "{}", too_many(MAX_FIELDS))
                .with_advice("Use `select`, or the tagged JSON lines")
                .with_option("select")),
        }
    }
}

/// Adds the number of leaves that each row has.
fn count_values(view: &View, counts: &mut [usize]) {
    match &view.form {
        Form::Struct(children) => children.iter().for_each(|child| count_values(child, counts)),
        _ => view.valid_rows().for_each(|row| counts[row] += 1),
    }
}

/// The normal form of what a source declares. Strings that are not declared as text count as binary, unless
/// `will_be_read` says that the values are going to decide.
pub fn declared(field: &FieldRef, will_be_read: bool) -> Field {
    type_of(&Column::nulls(field.clone(), 0).view(), will_be_read, false)
}

/// Whether reading the elements could tell a sink nothing that this declared type does not.
pub fn is_settled(field: &Field) -> bool {
    let is_open = matches!(field.role(), Some(Role::Features | Role::Object | Role::Map | Role::Optional));
    match field.data_type() {
        _ if is_open => false,
        _ if field.entry(TEXT).is_some() => true,
        _ if field.entry(SPEC).is_some() => field.declared_spec().is_some_and(|spec| match spec {
            Spec::Tensor(dtype, shape, _) | Spec::Ragged(dtype, shape, ..) | Spec::Sparse(dtype, shape) => {
                dtype.size() > 0 && shape.is_some()
            }
            _ => false,
        }),
        DataType::Binary | DataType::Null => false,
        _ => field.children().iter().chain(field.items()).all(|inner| is_settled(inner)),
    }
}

/// The types that an inferred field has: those of a choice, none if it is null, or else its own.
pub fn alternatives(field: &Field) -> Vec<&Field> {
    match field.data_type() {
        DataType::Null => Vec::new(),
        _ if field.role() == Some(Role::Choice) => field.children().iter().map(Arc::as_ref).collect(),
        _ => vec![field],
    }
}

/// The field below all the lists of a field.
pub fn innermost(field: &Field) -> &Field {
    field.items().map_or(field, |items| innermost(items))
}

/// Whether a field of `parent` is an undeclared feature that has exactly one value wherever it is present.
pub fn is_single_feature(parent: &Field, field: &Field) -> bool {
    parent.role() == Some(Role::Features)
        && field.entry(field::DECLARATION).is_none()
        && field.role().is_none()
        && field.common_length() == Some(1)
        && field.items().is_some_and(|items| alternatives(items).iter().all(|each| each.leaf().is_some()))
}

/// The narrowest type that holds the values of one batch.
pub fn observe(view: &View) -> Field {
    type_of(view, true, false)
}

fn type_of(view: &View, finds_text: bool, is_flat: bool) -> Field {
    let own = &*view.column.field;
    let finds_text = finds_text || own.entry(TEXT).is_some();
    let observe = |inner: &View| type_of(inner, finds_text, is_flat);
    let found = match &view.form {
        Form::Null if let Some(spec) = own.declared_spec() => {
            of_spec(&spec, Leaf { is_text: finds_text, ..DType::STRING.into() })
        }
        Form::Null => field::item(DataType::Null),
        Form::Tensors(tensors) => of_tensors(view, tensors, finds_text),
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
        _ => with_length(list_of(items), view.valid_rows().map(|row| tensors.dimension(row, axis))),
    })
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

fn with_dense_shape(sparse: Field, shapes: Vec<Shape>) -> Field {
    let common = shapes.into_iter().reduce(|a, b| {
        let (a, b) = a.zip(b).filter(|(a, b)| a.len() == b.len())?;
        Some(a.into_iter().zip(b).map(|(a, b)| a.filter(|_| a == b)).collect())
    });
    // JavaScript's numbers do not hold a larger size.
    let sizes = |shape: Vec<Option<u64>>| shape.into_iter().map(|size| size.filter(|size| size >> 53 == 0)).collect();
    let json = common.and_then(|shape| serde_json::to_string::<Shape>(&shape.map(sizes)).ok());
    json.into_iter().fold(sparse, |sparse, json| sparse.with_entry(DENSE_SHAPE, json))
}

/// Gives `field` the name of `other`, and the metadata that does not depend on the type.
fn with_metadata_of(field: Field, other: &Field) -> Field {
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
    with_metadata_of(with_metadata_of(field, b), a)
}

fn merge_same_kind(a: &Field, b: &Field) -> Option<Field> {
    match (a.data_type(), b.data_type()) {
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
    let (mut merged, mut last): (Vec<_>, Vec<_>) =
        (first.iter().map(|child| vec![child.clone()]).collect(), Vec::new());
    let mut latest = None;
    for child in second {
        match positions.get(child.name()) {
            Some(&position) => {
                merged[position][0] = merge(&first[position], child).into();
                latest = Some(position);
            }
            None => latest.map_or(&mut last, |position| &mut merged[position]).push(child.clone()),
        }
    }
    merged.into_iter().flatten().chain(last).collect()
}

fn leaf_count(field: &Field) -> usize {
    field.children().iter().chain(field.items()).map(|inner| leaf_count(inner)).sum::<usize>().max(1)
}

/// Sorts the features of `Example`s by name, since they are stored in no fixed order.
pub fn with_sorted_features(field: &Field) -> Field {
    let mut children: Vec<_> = match field.role() {
        Some(Role::SequenceExample) => field.children().iter().map(|part| with_sorted_features(part).into()).collect(),
        Some(Role::Features) => field.children().to_vec(),
        _ => return field.clone(),
    };
    children.sort_by(|a: &FieldRef, b| a.name().cmp(b.name()));
    field.clone().with_data_type(DataType::Struct(children.into()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::batch::Builder;

    fn type_of(batches: &[&dyn Fn(&mut Builder)]) -> Field {
        let mut inference = Inference::default();
        for fill in batches {
            let mut builder = Builder::default();
            fill(&mut builder);
            inference.add(&builder.finish(1).unwrap().view()).unwrap();
        }
        inference.field().clone()
    }

    #[test]
    fn strings_are_text_only_if_every_batch_has_text() {
        let text = |builder: &mut Builder| builder.scalar(0, DType::STRING, "é".as_bytes()).unwrap();
        let binary = |builder: &mut Builder| builder.scalar(0, DType::STRING, b"\xff").unwrap();
        assert_eq!(type_of(&[&text, &text]).data_type(), &DataType::Utf8);
        assert_eq!(type_of(&[&text, &binary, &text]).data_type(), &DataType::Binary);
    }

    #[test]
    fn a_dimension_keeps_its_length_until_it_varies() {
        let empty = |shape: [u64; 2]| move |builder: &mut Builder| _ = builder.tensor(0, DType::INT8, &shape);
        let field = type_of(&[&empty([0, 3]), &|builder| builder.null(0), &empty([0, 4])]);
        assert_eq!((field.common_length(), field.items().unwrap().common_length()), (Some(0), None));
    }

    #[test]
    fn two_dtypes_become_a_choice_in_the_order_in_which_they_were_met() {
        let zero = |dtype: DType| move |builder: &mut Builder| builder.scalar(0, dtype, &[0; 8]).unwrap();
        let field = type_of(&[&zero(DType::FLOAT64), &zero(DType::INT64), &zero(DType::FLOAT64)]);
        let types: Vec<_> = alternatives(&field).into_iter().map(Field::data_type).collect();
        assert_eq!(types, [&DataType::Float64, &DataType::Int64]);
    }
}
