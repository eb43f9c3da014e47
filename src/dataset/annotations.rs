//! What a dataset's fields mean, beyond their types: class names, pictures and sound, and what TFDS says of them.
//!
//! A source gives these once, and each edit carries them along. They are not in the type of each batch, because a field
//! may have tens of thousands of class names, and because many sources know no type until they have been read.

use std::rc::Rc;

use arrow_schema::Field;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::paths::resolve;

use crate::content::Content;

/// The keys that lead from an element to one of its fields. A list on the way adds no key.
pub type FieldPath = Vec<String>;

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Annotations {
    /// Each path occurs once. A field that is not listed has no annotation.
    pub fields: Vec<FieldAnnotation>,
    /// The entries of TFDS's `dataset_info.json` that do not describe files, such as the version and the citation.
    /// The text of its `metadata.json` is under that name.
    pub about: Map<String, Value>,
    /// The inputs and the targets of supervised learning, in the JSON form of TFDS.
    pub supervised_keys: Option<Value>,
    /// The names of other files that belong to the input, such as a vocabulary. No output gets them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unread_files: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FieldAnnotation {
    pub path: FieldPath,
    /// The name of each class, by its number.
    pub class_names: Option<Rc<[String]>>,
    /// What kind of file each value is.
    pub media: Option<Media>,
    /// The field's entry in TFDS's `features.json`, with the sequences around it. A dict in it is empty, because
    /// the dict's features have their own paths. A sink uses the entry only as far as it suits the field's type.
    pub tfds_feature: Option<Value>,
    /// Hugging Face's feature for a field of files, with settings such as the sampling rate of an `Audio`.
    #[serde(skip)]
    pub hugging_face_feature: Option<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Media {
    Image,
    Audio,
}

impl Media {
    pub fn of(content: Content) -> Option<Self> {
        match content {
            Content::Jpeg | Content::Png | Content::Gif | Content::Webp | Content::Bmp => Some(Self::Image),
            Content::Wav | Content::Flac | Content::Ogg | Content::Mp3 => Some(Self::Audio),
            _ => None,
        }
    }
}

impl Annotations {
    pub fn of(&self, path: &[String]) -> Option<&FieldAnnotation> {
        self.fields.iter().find(|field| field.path == path)
    }

    /// The class names of the field that has this name in elements of a declared type. The names of a mask's classes are
    /// those of its pixels, and so do not count.
    pub fn class_names(&self, declared: &Field, name: &str) -> Option<Rc<[String]>> {
        let found = match resolve(declared, name) {
            Some(path) => self.of(&path),
            None => {
                self.fields.iter().filter(|field| field.path.join(".") == name).min_by_key(|field| field.path.len())
            }
        };
        found.filter(|field| field.media.is_none())?.class_names.clone()
    }

    /// Adds an empty annotation if the field has none.
    pub fn entry(&mut self, path: &[String]) -> &mut FieldAnnotation {
        let position = self.fields.iter().position(|field| field.path == path).unwrap_or_else(|| {
            self.fields.push(FieldAnnotation { path: path.to_vec(), ..FieldAnnotation::default() });
            self.fields.len() - 1
        });
        &mut self.fields[position]
    }

    /// Moves each annotation to the path that `new_path` gives, and leaves out those that get none.
    pub fn moved(mut self, new_path: impl Fn(&[String]) -> Option<FieldPath>) -> Self {
        self.fields.retain_mut(|field| new_path(&field.path).map(|path| field.path = path).is_some());
        // The keys name the parts of one tuple, which would mean something else without one of them.
        let new_key = |key: &str| new_path(&[key.to_owned()]).filter(|path| path.len() == 1)?.pop();
        self.supervised_keys.take_if(|keys| move_keys(keys, &new_key).is_none());
        self
    }

    /// The annotations after the field at `path` has lost its first dimension.
    pub fn exploded(mut self, path: &[String]) -> Self {
        let mut done: Vec<FieldPath> = Vec::new();
        self.fields.sort_by_key(|field| field.path.len());
        for field in self.fields.iter_mut().filter(|field| field.path.starts_with(path)) {
            let Some(entry) = field.tfds_feature.take() else { continue };
            field.tfds_feature = if done.iter().any(|outer| field.path.starts_with(outer)) {
                Some(entry)
            } else if let Some(item) = entry.pointer("/sequence/feature") {
                done.push(field.path.clone());
                Some(item.clone())
            } else {
                entry.get("featuresDict").is_some().then_some(entry)
            };
        }
        self
    }
}

/// Renames the features that supervised keys name. Returns `None` if one of them is gone.
fn move_keys(keys: &mut Value, new_key: &dyn Fn(&str) -> Option<String>) -> Option<()> {
    match keys {
        // Old releases wrote an empty string for no key.
        Value::String(key) if !key.is_empty() => new_key(key).map(|new| *key = new),
        Value::Array(items) => items.iter_mut().try_for_each(|item| move_keys(item, new_key)),
        Value::Object(entries) => entries.values_mut().try_for_each(|entry| move_keys(entry, new_key)),
        _ => Some(()),
    }
}
