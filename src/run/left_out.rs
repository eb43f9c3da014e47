//! The note that lists the annotations for which an output has no place.

use std::collections::BTreeSet;
use std::rc::Rc;

use serde_json::Value;

use crate::dataset::{Annotations, Dataset};
use crate::error::quoted_list;
use crate::format::Writer;
use crate::format::table::VALUE;
use crate::format::tfds::annotations::METADATA;

/// The entries of [`Annotations::about`] that a person wrote, and what the note calls them.
const TEXTS: [(&str, &str); 5] = [
    ("description", "the description"),
    ("citation", "the citation"),
    ("location", "the homepage"),
    ("redistributionInfo", "the license"),
    (METADATA, METADATA),
];
const MAX_NAMED_FIELDS: usize = 5;

/// There is no note if nothing is left out.
pub fn note(datasets: &[Rc<Dataset>], writer: &Writer) -> Option<String> {
    let all: Vec<Annotations> = datasets.iter().map(|dataset| dataset.annotations()).collect();
    let items = if writer.keeps_annotations { Vec::new() } else { without_place(&all, writer) };
    let unplaced = joined(&items, "or").map(|items| format!("this format has no place for {items}"));
    let files: BTreeSet<_> = all.iter().flat_map(|each| &each.unread_files).collect();
    let uncopied = (!files.is_empty()).then(|| format!("these files are not copied: {}", quoted_list(files)));
    unplaced.into_iter().chain(uncopied).reduce(|first, second| format!("{first}, and {second}"))
}

fn without_place(all: &[Annotations], writer: &Writer) -> Vec<String> {
    let mut labels = Vec::new();
    let fields = all.iter().flat_map(|each| &each.fields);
    for field in fields.filter(|field| field.class_names.is_some() && !(writer.keeps_class_names)(field)) {
        let name = if field.path.is_empty() { VALUE.to_owned() } else { field.path.join(".") };
        if !labels.contains(&name) {
            labels.push(name);
        }
    }
    if labels.len() > MAX_NAMED_FIELDS + 1 {
        let others = labels.split_off(MAX_NAMED_FIELDS).len();
        labels.push(format!("{others} other fields"));
    }
    let has = |key: &str| all.iter().any(|each| each.about.get(key).is_some_and(has_text));
    let mut items: Vec<_> = TEXTS.iter().filter(|(key, _)| has(key)).map(|(_, name)| (*name).to_owned()).collect();
    if all.iter().any(|each| each.supervised_keys.as_ref().is_some_and(has_text)) {
        items.push("the supervised keys".to_owned());
    }
    items.extend(joined(&labels, "and").map(|labels| format!("the class names of {labels}")));
    items
}

fn has_text(value: &Value) -> bool {
    match value {
        Value::String(text) => !text.trim().is_empty(),
        Value::Array(items) => items.iter().any(has_text),
        Value::Object(entries) => entries.values().any(has_text),
        _ => false,
    }
}

fn joined(items: &[String], conjunction: &str) -> Option<String> {
    let (last, others) = items.split_last()?;
    Some(if others.is_empty() { last.clone() } else { format!("{} {conjunction} {last}", others.join(", ")) })
}
