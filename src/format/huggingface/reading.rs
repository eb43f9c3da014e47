//! Finds the features that Hugging Face's metadata gives a table's fields, and takes its structs of files apart.

use std::collections::BTreeMap;
use std::rc::Rc;

use arrow_schema::Field;
use serde_json::{Map, Value, json};

use super::files::{BYTES, PATH, SUFFIX, field_at, is_file_struct};
use crate::batch::infer::innermost;
use crate::batch::{Column, FieldExt};
use crate::dataset::{FieldPath, Media};
use crate::error::Result;
use crate::format::table::origin::Lists;

/// The features that hold no others, by the paths of their fields.
#[derive(Default)]
pub struct Features(pub BTreeMap<FieldPath, Feature>);

pub struct Feature(pub Value);

impl Features {
    /// `info` is the content of `dataset_info.json`, which a schema's metadata has under `info`.
    pub fn of_info(info: &Value) -> Option<Self> {
        let mut features = Self::default();
        features.add(info.get("features").filter(|features| features.is_object())?, &mut Vec::new());
        Some(features)
    }

    /// An old `Sequence` of a dict is stored as a dict of lists. That makes no difference, since a list adds no key.
    fn add(&mut self, node: &Value, path: &mut FieldPath) {
        match (node, node["_type"].as_str()) {
            (Value::Array(items), _) => items.iter().take(1).for_each(|item| self.add(item, path)),
            (_, Some("Sequence" | "List" | "LargeList")) => self.add(&node["feature"], path),
            (_, Some(_)) => _ = self.0.insert(path.clone(), Feature(node.clone())),
            (Value::Object(fields), None) => {
                for (name, field) in fields {
                    path.push(name.clone());
                    self.add(field, path);
                    path.pop();
                }
            }
            _ => {}
        }
    }
}

impl Feature {
    fn class(&self) -> &str {
        self.0["_type"].as_str().unwrap_or_default()
    }

    pub fn class_names(&self) -> Option<Rc<[String]>> {
        let names = self.0["names"].as_array().filter(|names| self.class() == "ClassLabel" && !names.is_empty())?;
        Some(names.iter().map(|name| name.as_str().map_or_else(|| name.to_string(), str::to_owned)).collect())
    }

    pub fn media(&self) -> Option<Media> {
        match self.class() {
            "Image" => Some(Media::Image),
            "Audio" => Some(Media::Audio),
            _ => None,
        }
    }

    /// That of an `Array2D` or a higher one, whose first dimension may be unknown.
    pub fn shape(&self) -> Option<Vec<Option<u64>>> {
        let sizes = self.0["shape"].as_array().filter(|_| self.class().starts_with("Array"))?;
        Some(sizes.iter().map(Value::as_u64).collect())
    }
}

/// What `dataset_info.json` says about the dataset, under the keys that TFDS has for it.
pub fn about(info: &Value) -> Map<String, Value> {
    let text = |key: &str| info[key].as_str().filter(|text| !text.trim().is_empty());
    let entries = [
        ("description", text("description").map(|text| json!(text))),
        ("citation", text("citation").map(|text| json!(text))),
        ("location", text("homepage").map(|address| json!({"urls": [address]}))),
        ("redistributionInfo", text("license").map(|text| json!({"license": text}))),
    ];
    entries.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect()
}

/// Replaces each struct of a picture or a sound by its bytes, and puts its paths in a field beside it.
#[derive(Default)]
pub struct Unfolding {
    /// The fields of files, each with the name of the field for its paths, unless it has none.
    pub files: BTreeMap<FieldPath, Option<String>>,
}

impl Unfolding {
    /// `stored` is the struct of a table's columns.
    pub fn new(stored: &Field, features: &Features, has_paths: &dyn Fn(&[String]) -> bool) -> Self {
        let unfolded = |(path, feature): (&FieldPath, &Feature)| {
            let (name, outer) = path.split_last().filter(|_| feature.media().is_some())?;
            let parent = innermost(field_at(stored, outer)?);
            parent.child(name).filter(|field| is_file_struct(innermost(field)))?;
            let mut paths_name = format!("{name}{SUFFIX}");
            while parent.child(&paths_name).is_some() {
                paths_name.push('_');
            }
            Some((path.clone(), has_paths(path).then_some(paths_name)))
        };
        Self { files: features.0.iter().filter_map(unfolded).collect() }
    }

    /// The column may lack some of its fields, also within the struct of a file.
    pub fn apply(&self, table: Column) -> Result<Column> {
        self.unfold(table, &mut Vec::new())
    }

    fn unfold(&self, column: Column, path: &mut FieldPath) -> Result<Column> {
        if !self.files.keys().any(|file| file.starts_with(path)) {
            return Ok(column);
        }
        if let Some(Lists { offsets, nulls, items }) = Lists::of(&column) {
            return Ok(self.unfold(items, path)?.into_lists(offsets, nulls)?.described_as(&column.field));
        }
        let mut children = Vec::new();
        for child in column.children() {
            path.push(child.name().to_owned());
            match self.files.get(path) {
                Some(paths_name) => {
                    children.extend(part_of(&child, BYTES)?.map(|bytes| bytes.named(child.name())));
                    if let Some(name) = paths_name {
                        children.extend(part_of(&child, PATH)?.map(|paths| paths.named(name)));
                    }
                }
                None => children.push(self.unfold(child, path)?),
            }
            path.pop();
        }
        column.with_children(children)
    }
}

/// One field of the structs in a column, in the same lists.
fn part_of(files: &Column, name: &str) -> Result<Option<Column>> {
    match Lists::of(files) {
        Some(Lists { offsets, nulls, items }) => {
            part_of(&items, name)?.map(|part| part.into_lists(offsets, nulls)).transpose()
        }
        None => Ok(files.children().into_iter().find(|child| child.name() == name)),
    }
}
