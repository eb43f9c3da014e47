//! Compares a split of TensorFlow Datasets with a plain file of `Example`s.
//!
//! A copy of a split's records lacks the metadata that gives their features shapes and encodings. It has lost nothing
//! if its features are those that the split stores.

use std::rc::Rc;

use arrow_schema::Field;

use crate::batch::field::FROM_TFDS;
use crate::batch::{FieldExt, Role};
use crate::dataset::Dataset;
use crate::error::Result;

/// What is to be read of `dataset` in order to compare it with `other`. That is usually the dataset itself.
pub fn comparable(dataset: &Rc<Dataset>, other: &Rc<Dataset>) -> Result<Rc<Dataset>> {
    // A projection names the fields of the elements, which need not be the names of the stored features.
    let has_records = |each: &Dataset| each.source.describe().records == Some("example") && each.projection.is_empty();
    if !has_records(dataset) || !has_records(other) || other.source.describe().has_spec {
        return Ok(dataset.clone());
    }
    if !is_from_tfds(&*dataset.declared()?) || other.declared()?.role() != Some(Role::Features) {
        return Ok(dataset.clone());
    }
    let split = dataset.clone();
    Ok(Rc::new(other.select(move |_, pass| split.stored(pass))))
}

fn is_from_tfds(field: &Field) -> bool {
    field.entry(FROM_TFDS).is_some() || field.children().iter().any(|child| is_from_tfds(child))
}
