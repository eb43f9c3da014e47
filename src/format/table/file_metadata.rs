//! Finds what the metadata of several Parquet or Arrow files says about all of them.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use arrow_schema::Field;
use serde_json::Value;

use super::origin::{self, Origin};
use crate::dataset::FieldPath;
use crate::error;
use crate::error::Result;
use crate::format::huggingface::features;
use crate::format::huggingface::files::field_at;
use crate::format::huggingface::reading::Features;

/// The metadata of one file's schema.
pub struct FileMetadata<'a> {
    pub path: &'a str,
    pub entries: &'a [(String, String)],
}

impl<'a> FileMetadata<'a> {
    fn entry(&self, key: &str) -> Option<&'a str> {
        self.entries.iter().find(|(own, _)| own == key).map(|(_, value)| value.as_str())
    }
}

/// The origin that the files have in common, and Hugging Face's features. Those in `info`, which is the content of
/// `dataset_info.json`, win over the files' own, as they do in `load_from_disk`.
pub fn merge(stored: &Field, files: &[FileMetadata], info: &Value) -> Result<(Origin, Features)> {
    let mut seen = HashSet::new();
    let (mut common, mut all_features, mut classes) = (None::<Origin>, Features::default(), Classes::default());
    for file in files.iter().filter(|file| seen.insert([origin::KEY, features::KEY].map(|key| file.entry(key)))) {
        let origin = file.entry(origin::KEY).and_then(Origin::parse).unwrap_or_default();
        let own_info = || serde_json::from_str::<Value>(file.entry(features::KEY)?).ok();
        let features = Features::of_info(info).or_else(|| Features::of_info(&own_info()?["info"])).unwrap_or_default();
        for field in origin.annotations.fields.iter().filter(|field| field_at(stored, &field.path).is_some()) {
            if features.0.get(&field.path).is_none_or(|feature| feature.class_names().is_none()) {
                classes.add(&field.path, field.class_names.clone(), file.path)?;
            }
        }
        for (path, feature) in features.0.into_iter().filter(|(path, _)| field_at(stored, path).is_some()) {
            if classes.add(&path, feature.class_names(), file.path)? || !all_features.0.contains_key(&path) {
                all_features.0.insert(path, feature);
            }
        }
        common = Some(match common {
            Some(common) => common.shared_with(origin),
            None => origin,
        });
    }
    Ok((common.unwrap_or_default(), all_features))
}

/// The longest list of class names so far for each field, and the file that has it.
#[derive(Default)]
struct Classes<'a>(BTreeMap<FieldPath, (Rc<[String]>, &'a str)>);

impl<'a> Classes<'a> {
    /// Returns whether these names go beyond the known ones. It fails if a number would stand for two classes.
    fn add(&mut self, path: &FieldPath, names: Option<Rc<[String]>>, file: &'a str) -> Result<bool> {
        let Some(names) = names else { return Ok(false) };
        match self.0.get(path) {
            Some((known, other)) if known.iter().zip(&*names).any(|(a, b)| a != b) => {
                let error =
                    error!(Mismatch, "its class names differ from those in {other}, so its numbers mean other classes");
                Err(error.in_field(&path.join(".")).in_file(file).with_advice("Open the files separately"))
            }
            Some((known, _)) if known.len() >= names.len() => Ok(false),
            _ => {
                self.0.insert(path.clone(), (names, file));
                Ok(true)
            }
        }
    }
}
