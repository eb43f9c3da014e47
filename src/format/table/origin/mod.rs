//! What a table's columns were before they were stored, so that reading gives the same elements again.
//!
//! An [`Origin`] is JSON in the metadata of a Parquet or Arrow file. It holds the dataset's annotations, and a tree of
//! [`Part`]s, which [`record`] derives from the elements' type and [`restore`] applies to the columns.
//!
//! Other tools keep a file's metadata when they change its columns. So a part never changes a value, and a column that
//! does not fit its part stays as it is stored.

mod record;
mod restore;
mod tensors;

use std::collections::BTreeMap;

use arrow_schema::Field;
pub use restore::Restorer;
use serde::{Deserialize, Serialize};
pub use tensors::Lists;

use crate::batch::FieldExt;
use crate::batch::infer::innermost;
use crate::dataset::{Annotations, FieldAnnotation, FieldPath};
use crate::format::Setup;
use crate::tensor::DType;
use crate::tensor::spec::Shape;

/// The entry of a schema's metadata.
pub const KEY: &str = "tfdata";
/// A reader ignores an origin of another version.
const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Origin {
    version: u32,
    /// Whether the dataset had a spec, which the restored type then gives.
    pub has_spec: bool,
    /// Whether the element is the table's only column, and not the dict of its columns.
    pub is_value: bool,
    pub element: Part,
    pub annotations: Annotations,
    /// The fields of Hugging Face's files whose paths were a field of their own.
    pub with_paths: Vec<FieldPath>,
}

/// The element, or one of the fields in it.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Part {
    name: String,
    kind: Kind,
    /// The name of a struct's or a list's [`Role`](crate::batch::Role).
    #[serde(skip_serializing_if = "Option::is_none")]
    role: Option<String>,
    /// That of a tensor's values, or of a ragged tensor's row splits.
    #[serde(skip_serializing_if = "Option::is_none")]
    dtype: Option<DType>,
    /// The dtype of the column, where that is another.
    #[serde(skip_serializing_if = "Option::is_none")]
    stored_dtype: Option<DType>,
    /// That of a tensor, or the dimensions that a ragged tensor's row splits divide.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    shape: Vec<Option<u64>>,
    /// Whether strings were text, and not TensorFlow's strings of bytes.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_text: bool,
    /// The metadata of the engine's field, such as the spec of a component.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    entries: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    parts: Vec<Part>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
enum Kind {
    /// It is read as it is stored.
    #[default]
    Stored,
    /// A dense tensor, which is stored with a list for each dimension.
    Tensor,
    /// A feature's list of one value, which is stored as that value.
    Single,
    /// Its one part is the flat values.
    Ragged,
    /// Its one part is what it holds, which is null if it is empty.
    Optional,
    /// Its one part is the items.
    List,
    /// A dict, a tuple, a sparse tensor or the features of an `Example`, whose parts are all its fields.
    Struct,
    /// Its parts are only those fields that need restoring.
    Object,
}

impl Origin {
    /// `stored` is the type that the table gives the elements, and `is_dict` says that its fields are the columns.
    pub fn new(setup: &Setup, stored: &Field, is_dict: bool, annotations: Annotations) -> Self {
        let (element, has_spec) = record::element(setup, stored);
        let annotations = Annotations { unread_files: Vec::new(), ..annotations };
        Self { version: VERSION, has_spec, is_value: !is_dict, element, annotations, with_paths: Vec::new() }
    }

    /// There is none if the columns say everything.
    pub fn into_entry(self) -> Option<(String, String)> {
        let is_needed = self != Self { version: VERSION, ..Self::default() };
        Some((KEY.to_owned(), serde_json::to_string(&self).ok().filter(|_| is_needed)?))
    }

    /// What holds for the files of both origins together. Their class names must not contradict each other.
    pub fn shared_with(mut self, other: Self) -> Self {
        if (self.has_spec, self.is_value, &self.element) != (other.has_spec, other.is_value, &other.element) {
            (self.has_spec, self.is_value, self.element) = (false, self.is_value && other.is_value, Part::default());
        }
        for field in &mut self.annotations.fields {
            let theirs = other.annotations.of(&field.path);
            field.tfds_feature.take_if(|own| theirs.and_then(|theirs| theirs.tfds_feature.as_ref()) != Some(own));
            let count = |field: &FieldAnnotation| field.class_names.as_ref().map(|names| names.len());
            if let Some(theirs) = theirs.filter(|theirs| count(theirs) > count(field)) {
                field.class_names.clone_from(&theirs.class_names);
            }
        }
        self.with_paths.extend(other.with_paths);
        self
    }

    pub fn parse(text: &str) -> Option<Self> {
        serde_json::from_str(text).ok().filter(|origin: &Self| origin.version == VERSION)
    }
}

impl Part {
    /// Restores the fields to which other metadata gives a shape.
    pub fn of_arrays(stored: &Field, shape_of: &dyn Fn(&[String]) -> Shape) -> Self {
        Self::of_arrays_at(stored, &mut Vec::new(), shape_of).unwrap_or_default()
    }

    fn of_arrays_at(field: &Field, path: &mut FieldPath, shape_of: &dyn Fn(&[String]) -> Shape) -> Option<Self> {
        let named = |kind, parts| Self { name: field.name().clone(), kind, parts, ..Self::default() };
        if let Some(leaf) = innermost(field).leaf() {
            let shape = shape_of(path)?;
            let outer = std::iter::successors(field.items(), |items| items.items()).count().checked_sub(shape.len())?;
            if outer == 0 {
                return Some(Self { dtype: Some(leaf.dtype), shape, is_text: true, ..named(Kind::Tensor, Vec::new()) });
            }
        }
        if let Some(items) = field.items() {
            return Some(named(Kind::List, vec![Self::of_arrays_at(items, path, shape_of)?]));
        }
        let mut parts = Vec::new();
        for child in field.children() {
            path.push(child.name().clone());
            parts.extend(Self::of_arrays_at(child, path, shape_of));
            path.pop();
        }
        (!parts.is_empty()).then(|| named(Kind::Object, parts))
    }
}
