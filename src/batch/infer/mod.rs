//! Schema inference: finds one type for the columns of many batches.
//!
//! An inferred type is an Arrow field in a normal form. Every dimension of a tensor is a `List`, with its [`LENGTH`] if
//! that never varies. Strings are `Utf8` if all of them are. A [`Role::Choice`] remains only where the values have
//! types that cannot be merged, and lists them in the order in which they were met. Each sink derives the type that it
//! stores from this one.

mod merge;
mod misfit;
mod observe;

use std::sync::Arc;

use arrow_schema::{DataType, Field, FieldRef};
pub use merge::merge;
pub use misfit::misfit;
use observe::type_of;
pub use observe::{dense_shape, observe};

use super::column::Column;
use super::field::{self, FieldExt, Role, SPEC, TEXT};
use super::view::{Form, View};
use crate::error;
use crate::error::Result;
use crate::tensor::spec::Spec;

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
        let found = batch_type(elements, self.is_flat);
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

    pub fn is_flat(&self) -> bool {
        self.is_flat
    }

    /// Adds the [`batch_type`] of elements that are not at hand, and so cannot raise the limit of a flat table.
    pub fn include(&mut self, found: &Field) -> Result<()> {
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

/// The type that [`Inference::add`] finds for one batch.
pub fn batch_type(elements: &View, is_flat: bool) -> Field {
    type_of(elements, !is_flat, is_flat)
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
    use crate::tensor::DType;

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
