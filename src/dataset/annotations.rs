//! What a dataset's fields mean, beyond their types: class names, pictures and sound, and what TFDS says of them.
//!
//! A source gives these once, and each edit carries them along. They are not in the type of each batch, because a field
//! may have tens of thousands of class names, and because many sources know no type until they have been read.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// The keys that lead from an element to one of its fields. A list on the way adds no key.
pub type FieldPath = Vec<String>;

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Annotations {
    /// Each path occurs once. A field that is not listed has no annotation.
    pub fields: Vec<FieldAnnotation>,
    /// The entries of TFDS's `dataset_info.json` that do not describe files, such as the version and the citation.
    pub about: Map<String, Value>,
    /// The inputs and the targets of supervised learning, in the JSON form of TFDS.
    pub supervised_keys: Option<Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FieldAnnotation {
    pub path: FieldPath,
    /// The name of each class, by its number.
    pub class_names: Option<Rc<[String]>>,
    /// What kind of file each value is.
    pub media: Option<Media>,
    /// The field's entry in TFDS's `features.json`, without the features inside it, which have their own paths.
    pub tfds_feature: Option<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Media {
    Image,
    Audio,
}

impl Annotations {
    pub fn of(&self, path: &[String]) -> Option<&FieldAnnotation> {
        self.fields.iter().find(|field| field.path == path)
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
        self
    }
}
