//! The files that describe a dataset: its class names, its features, and last of all `dataset_info.json`.

use std::collections::HashMap;

use serde_json::{Map, Value, json};

use super::features::Features;
use super::names::MAX_FILE_NAME_BYTES;
use crate::dataset::Annotations;
use crate::error;
use crate::error::{Reason, Result};
use crate::format::tfds::DatasetInfo;
use crate::format::tfds::annotations::METADATA;
use crate::format::tfds::info::DEFAULT_TEMPLATE;
use crate::format::tfds::labels::LabelsFile;

pub const DATASET_INFO: &str = "dataset_info.json";
const FEATURES: &str = "features.json";
const LICENSE: &str = "LICENSE";

/// The entries that stay true of a copy. TFDS refuses a file with a key that it does not know.
const KEPT_ENTRIES: [&str; 13] = [
    "citation",
    "configDescription",
    "configName",
    "configTags",
    "dataSourceAccesses",
    "description",
    "disableShuffling",
    "downloadChecksums",
    "downloadSize",
    "location",
    "moduleName",
    "redistributionInfo",
    "releaseNotes",
];

/// A file's name and its text.
pub type File = (String, String);

pub fn is_metadata(name: &str) -> bool {
    [DATASET_INFO, FEATURES, LICENSE, METADATA].contains(&name) || name.ends_with(".labels.txt")
}

pub fn labels_files(features: &Features, annotations: &Annotations) -> Result<Vec<File>> {
    let (mut files, mut names_by_file) = (Vec::new(), HashMap::new());
    // Elements that are not dicts have their only feature under a key.
    let only_field = annotations.of(&[]).filter(|_| features.tensors.iter().any(|(path, _)| path.is_empty()));
    for LabelsFile { path, file_name, .. } in &features.stored.labels {
        let names = annotations.of(path).or(only_field).and_then(|field| field.class_names.as_ref());
        // Some file systems ignore case.
        let earlier = names_by_file.insert(file_name.to_lowercase(), names);
        let is_plain = !file_name.contains(|character: char| character.is_control() || character == '\\');
        let cause = match names {
            _ if earlier.is_some_and(|earlier| earlier != names) => "which is also that of another field's",
            Some(_) if !is_plain || file_name.len() > MAX_FILE_NAME_BYTES => "which is no name for a file",
            Some(names) if !files.iter().any(|(name, _)| name == file_name) => {
                files.push((file_name.clone(), names.join("\n") + "\n"));
                continue;
            }
            _ => continue,
        };
        return Err(error!(InvalidArgument, "TFDS would look for its class names in {file_name:?}, {cause}")
            .in_field(&path.join("."))
            .with_reason(Reason::NameCollision)
            .with_advice("Give the field another name with `rename`")
            .with_option("rename"));
    }
    Ok(files)
}

/// In the order in which they are to be written. `bytes` has the size of each split's records.
pub fn files(info: &DatasetInfo, bytes: &[u64], features: &Features, annotations: &Annotations) -> Result<Vec<File>> {
    let mut files = labels_files(features, annotations)?;
    let license = annotations.about.get("redistributionInfo").and_then(|terms| terms["license"].as_str());
    files.extend(license.map(|text| (LICENSE.to_owned(), text.to_owned())));
    let metadata = annotations.about.get(METADATA).and_then(Value::as_str);
    files.extend(metadata.map(|text| (METADATA.to_owned(), text.to_owned())));
    files.push((FEATURES.to_owned(), pretty(&features.root)));

    let kept = annotations.about.iter().filter(|(key, _)| KEPT_ENTRIES.contains(&key.as_str()));
    let mut json = Value::Object(kept.map(|(key, value)| (key.clone(), value.clone())).collect::<Map<_, _>>());
    json["name"] = json!(info.name);
    json["version"] = json!(info.version);
    json["fileFormat"] = json!(info.file_format);
    let is_written = |path: &[String]| features.tensors.iter().any(|(written, _)| written.starts_with(path));
    let written =
        annotations.clone().moved(|path| (features.tensors.is_empty() || is_written(path)).then(|| path.into()));
    if let Some(keys) = written.supervised_keys {
        json["supervisedKeys"] = keys;
    }
    // TFDS cannot load a dataset as a whole if one of its splits has no shards.
    let splits = info.splits.iter().zip(bytes).filter(|(split, _)| split.shard_count() > 0).map(|(split, bytes)| {
        json!({
            "name": split.name,
            "shardLengths": split.shard_lengths.iter().map(u64::to_string).collect::<Vec<_>>(),
            "numBytes": bytes.to_string(),
            "filepathTemplate": DEFAULT_TEMPLATE,
        })
    });
    json["splits"] = splits.collect();
    files.push((DATASET_INFO.to_owned(), pretty(&json)));
    Ok(files)
}

fn pretty(json: &Value) -> String {
    format!("{json:#}\n")
}
