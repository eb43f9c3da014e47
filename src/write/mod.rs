//! Encodes the rows of a batch as records, and the records as the bytes of files.
//!
//! - [`example::Records`] encodes `Example`s and `SequenceExample`s, through [`feature_map`] and [`feature`].
//!   [`edit::Edits`] changes only some features of records that exist already.
//!   [`stored_tensor::StoredTensor`] encodes a field as TensorFlow Datasets does.
//! - [`components::Components`] takes an element apart by its spec, and [`tensor_proto`] encodes the parts.
//!   [`infer::SpecInference`] finds the spec if there is none, and [`spec`] and [`layout`] encode the metadata.
//! - [`shards::ShardWriter`] frames and compresses the records.

pub mod components;
pub mod edit;
pub mod example;
pub mod feature;
pub mod feature_map;
pub mod infer;
pub mod layout;
pub mod shards;
pub mod spec;
pub mod stored_tensor;
pub mod tensor_proto;

use crate::batch::{Form, Role, RowError, RowResult, View};

/// Says what a column's values are, for an error.
fn describe(view: &View) -> &'static str {
    match (&view.form, view.role) {
        (Form::Null, _) => "None",
        (Form::Tensors(_), _) => "a dense tensor",
        (Form::List(..), _) => "a list",
        (_, Some(Role::Tuple)) => "a tuple",
        (_, Some(Role::Ragged)) => "a ragged tensor",
        (_, Some(Role::Sparse)) => "a sparse tensor",
        (_, Some(Role::Optional)) => "an optional",
        _ => "an object",
    }
}

/// Whether a column's values are objects with named fields.
fn is_dict(view: &View) -> bool {
    matches!(view.form, Form::Struct(_)) && !view.role.is_some_and(|role| role == Role::Tuple || role.is_wrapper())
}

/// `unknown` stands for a size that is not known.
fn format_shape(sizes: impl IntoIterator<Item = impl Into<Option<u64>>>, unknown: &str) -> String {
    let text = |size: Option<u64>| size.map_or(unknown.to_owned(), |size| size.to_string());
    format!("[{}]", sizes.into_iter().map(|size| text(size.into())).collect::<Vec<_>>().join(", "))
}

/// Columns are checked one after another, but the user is told of the first row that is wrong.
fn earliest(errors: Vec<RowError>) -> RowResult<()> {
    errors.into_iter().min_by_key(|error| error.row).map_or(Ok(()), Err)
}
