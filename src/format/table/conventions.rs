//! Applies the metadata of Parquet and Arrow files to their columns: Hugging Face's features, and then the [`Origin`].

use std::collections::BTreeSet;

use arrow_schema::{DataType, Field, FieldRef};
use serde_json::Value;

use super::VALUE;
use super::file_metadata::{self, FileMetadata};
use super::origin::{Origin, Part, Restorer};
use crate::batch::infer::innermost;
use crate::batch::{Column, FieldExt};
use crate::dataset::{Annotations, FieldPath};
use crate::decode::is_wanted;
use crate::error::Result;
use crate::format::huggingface::features::{label_names, of_files};
use crate::format::huggingface::files::{PATH, field_at, is_file_struct};
use crate::format::huggingface::reading::{self, Feature, Features, Unfolding};
use crate::tensor::{Class, DType};

/// Turns the rows of a table into the elements that its metadata describes.
pub struct Conventions {
    pub has_spec: bool,
    pub annotations: Annotations,
    unfolding: Unfolding,
    /// Whether the element is the table's only column.
    is_value: bool,
    /// The type of the element before it is restored.
    element: FieldRef,
    /// Whether the restorer follows an origin, and not Hugging Face's features.
    has_parts: bool,
    restorer: Restorer,
}

impl Conventions {
    /// `stored` is the struct of all the files' columns. `dataset_info` is the text of the `dataset_info.json` that
    /// Hugging Face saved beside them. `is_all_null` tells whether a leaf is known to have no value in any row.
    /// `misfits` are the fields that [`Conventions::find_misfits`] has found, which stay as they are stored.
    pub fn new(
        stored: &FieldRef,
        files: &[FileMetadata],
        dataset_info: Option<&str>,
        is_all_null: &dyn Fn(&[String]) -> bool,
        misfits: BTreeSet<FieldPath>,
    ) -> Result<Self> {
        let info: Value = dataset_info.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default();
        let (mut origin, mut features) = file_metadata::merge(stored, files, &info)?;
        // Hugging Face's metadata names the columns, so an element that is no dict is `value` there.
        let column_path =
            |path: &[String], is_value: bool| is_value.then(|| VALUE.to_owned()).into_iter().chain(path.to_vec());
        // The features leave out a column that holds a type which Hugging Face lacks, and so any pictures in it.
        for field in &origin.annotations.fields {
            if let Some(feature) = of_files(field) {
                features.0.entry(column_path(&field.path, origin.is_value).collect()).or_insert(Feature(feature));
            }
        }
        let has_paths = |path: &[String]| {
            origin.with_paths.iter().any(|own| column_path(own, origin.is_value).eq(path.iter().cloned()))
                || !is_all_null(&[path, &[PATH.to_owned()]].concat())
        };
        let unfolding = Unfolding::new(stored, &features, &has_paths);
        let table = unfolding.apply(Column::nulls(stored.clone(), 0))?.field;
        let element = match table.children() {
            [only] if origin.is_value && only.name() == VALUE => only.clone(),
            _ if origin.is_value => {
                let about = std::mem::take(&mut origin.annotations.about);
                origin = Origin::default();
                origin.annotations.about = about;
                table
            }
            _ => table,
        };
        let shape_of = |path: &[String]| features.0.get(path)?.shape();
        let has_parts = origin.element != Part::default();
        let parts = if has_parts { origin.element } else { Part::of_arrays(&element, &shape_of) };
        let restorer = Restorer::new(&parts, &element, misfits);

        let is_outdated =
            |path: &[String]| restorer.changed.iter().chain(&restorer.gone).any(|outer| path.starts_with(outer));
        let mut annotations = origin.annotations.moved(|path| (!is_outdated(path)).then(|| path.to_vec()));
        for (key, text) in reading::about(&info) {
            annotations.about.entry(key).or_insert(text);
        }
        add_features(&mut annotations, &features, &element, usize::from(origin.is_value));
        for field in &mut annotations.fields {
            let dtype = dtype_at(&element, &field.path);
            field.media.take_if(|_| dtype != Some(DType::STRING));
            // The class names of a picture are those of its pixels.
            field.class_names.take_if(|_| !dtype.is_some_and(is_integer) && field.media.is_none());
        }
        let has_spec = origin.has_spec && restorer.changed.is_empty();
        Ok(Self { has_spec, annotations, unfolding, is_value: origin.is_value, element, has_parts, restorer })
    }

    /// The paths among the stored columns that hold the selected fields. `None` stands for all.
    pub fn stored_select(&self, select: Option<&[String]>) -> Option<Vec<String>> {
        // The items of a tuple are named `[0]` in a selection, but `0` in a table.
        let with_whole_tuples =
            |name: &String| [Some(name.clone()), name.split_once('[').map(|(tuple, _)| tuple.to_owned())];
        let mut stored: Vec<_> =
            select.filter(|_| !self.is_value)?.iter().flat_map(with_whole_tuples).flatten().collect();
        for (path, paths_name) in &self.unfolding.files {
            let sibling =
                paths_name.as_ref().map(|name| [&path[..path.len() - 1], std::slice::from_ref(name)].concat());
            if sibling.is_some_and(|sibling| is_wanted(select, &sibling.join("."))) {
                stored.push(format!("{}.{PATH}", path.join(".")));
            }
        }
        Some(stored)
    }

    /// `table` is the struct of the columns that were read.
    pub fn apply(&self, table: Column) -> Result<Column> {
        let name = table.name().to_owned();
        Ok(self.restorer.apply(self.stored_elements(table)?).named(&name))
    }

    /// The columns of which only the values can show whether the origin still holds. `None` stands for all.
    pub fn unproven_columns(&self) -> Option<Vec<String>> {
        match self.restorer.unproven() {
            _ if !self.has_parts => Some(Vec::new()),
            names => names.filter(|names| names.is_empty() || !self.is_value),
        }
    }

    /// Adds the fields whose values in `table` contradict the origin.
    pub fn find_misfits(&self, table: Column, found: &mut BTreeSet<FieldPath>) -> Result<()> {
        self.restorer.find_misfits(&self.stored_elements(table)?, found);
        Ok(())
    }

    fn stored_elements(&self, table: Column) -> Result<Column> {
        let table = self.unfolding.apply(table)?;
        Ok(self.is_value.then(|| table.children().pop()).flatten().unwrap_or(table))
    }

    /// The type of all the elements, in the normal form of [`infer`](crate::batch::infer).
    pub fn inferred(&self) -> Field {
        self.restorer.inferred(&self.element)
    }
}

/// `datasets` keeps its own metadata up to date and leaves the origin as it is, so its features win over the annotations.
/// `skipped` is the number of keys that lead from the table to the element.
fn add_features(annotations: &mut Annotations, features: &Features, element: &Field, skipped: usize) {
    for (path, feature) in &features.0 {
        let Some(path) = path.get(skipped..) else { continue };
        let Some(field) = field_at(element, path).map(innermost) else { continue };
        if feature.media().is_some() && *field.data_type() == DataType::Binary {
            let annotation = annotations.entry(path);
            (annotation.media, annotation.hugging_face_feature) = (feature.media(), Some(feature.0.clone()));
        } else if is_file_struct(field) {
            annotations.entry(path).hugging_face_feature = Some(feature.0.clone());
        } else if let Some(dtype) = field.leaf().map(|leaf| leaf.dtype).filter(|dtype| is_integer(*dtype)) {
            let (names, written) = (feature.class_names(), annotations.of(path).and_then(label_names));
            // Only an int64 can be a `ClassLabel`, so the feature of another integer says nothing about its classes.
            if names.as_deref() != written.as_deref() && (names.is_some() || dtype == DType::INT64) {
                let annotation = annotations.entry(path);
                (annotation.class_names, annotation.tfds_feature) = (names, None);
            }
        }
    }
}

fn dtype_at(element: &Field, path: &[String]) -> Option<DType> {
    Some(innermost(field_at(element, path)?).leaf()?.dtype)
}

fn is_integer(dtype: DType) -> bool {
    matches!(dtype.class(), Class::Signed | Class::Unsigned)
}
