//! The exports that `js/tfds` calls. Each parses the text that it is given, so that JavaScript holds no Rust object.

use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

use super::convert::{from_js, to_js};
use crate::error;
use crate::error::Result;
use crate::format::tfds::labels::LabelsFile;
use crate::format::tfds::{DatasetInfo, Feature, StoredFeatures, annotations, shards};
use crate::layout;
use crate::source::Entry;

/// Gives `None` as `null`, which is how JavaScript writes an unknown size.
fn to_js_with_nulls(value: &impl Serialize) -> Result<JsValue> {
    let serializer = serde_wasm_bindgen::Serializer::new().serialize_missing_as_null(true);
    value.serialize(&serializer).map_err(|cause| error!(Limit, "{cause}"))
}

/// Parses `dataset_info.json`, and names that file in an error about its content.
fn with_info(file: JsValue, work: &dyn Fn(&DatasetInfo) -> Result<JsValue>) -> Result<JsValue> {
    #[derive(Deserialize)]
    struct InfoFile {
        path: String,
        text: String,
    }
    let InfoFile { path, text } = from_js(file)?;
    DatasetInfo::parse(&text)
        .and_then(|info| work(&info))
        .map_err(|error| if error.path.is_none() && error.field.is_none() { error.in_file(&path) } else { error })
}

#[wasm_bindgen(js_name = tfdsDescription)]
pub fn description(file: JsValue) -> Result<JsValue> {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Description<'a> {
        name: &'a str,
        version: &'a str,
        config: Option<&'a str>,
        description: &'a str,
        file_format: &'a str,
        splits: Vec<Split<'a>>,
    }
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Split<'a> {
        name: &'a str,
        count: u64,
        shard_counts: &'a [u64],
    }
    with_info(file, &|info| {
        let splits = info.splits.iter();
        to_js_with_nulls(&Description {
            name: &info.name,
            version: info.version.as_deref().unwrap_or_default(),
            config: info.config_name.as_deref(),
            description: info.description.as_deref().unwrap_or_default(),
            file_format: &info.file_format,
            splits: splits
                .map(|split| Split { name: &split.name, count: split.count(), shard_counts: &split.shard_lengths })
                .collect(),
        })
    })
}

#[wasm_bindgen(js_name = tfdsRecordedCounts)]
pub fn recorded_counts(file: JsValue) -> Result<JsValue> {
    with_info(file, &|info| to_js(&shards::recorded_counts(info)?))
}

#[wasm_bindgen(js_name = tfdsShardFolders)]
pub fn shard_folders(file: JsValue, split: Option<String>) -> Result<JsValue> {
    with_info(file, &|info| to_js(&shards::folders(info, split.as_deref().unwrap_or("all"))?))
}

#[wasm_bindgen(js_name = tfdsShards)]
pub fn select_shards(file: JsValue, split: Option<String>, listing: JsValue) -> Result<JsValue> {
    let listing = from_js(listing)?;
    with_info(file, &|info| {
        let split = match &split {
            Some(split) => split,
            None => &shards::only_split(info, &listing)?.name,
        };
        to_js(&shards::select(info, split, &listing)?)
    })
}

/// Returns the stored features or `null`, and the warnings. `text` is `None` if there is no `features.json`.
#[wasm_bindgen(js_name = tfdsFeatures)]
pub fn features(text: Option<String>) -> Result<JsValue> {
    let root = text.ok_or_else(|| error!(Incomplete, "it is missing")).and_then(|text| Feature::parse(&text));
    let (features, warnings) = StoredFeatures::with_warnings(root);
    Ok(js_sys::Array::of2(&to_js_with_nulls(&features)?, &to_js(&warnings)?).into())
}

/// Returns the names, and a warning if they cannot be used.
#[wasm_bindgen(js_name = tfdsClassNames)]
pub fn class_names(file: JsValue, text: &str) -> Result<JsValue> {
    let names = from_js::<LabelsFile>(file)?.parse(text);
    to_js(&(names.as_deref().unwrap_or_default(), names.as_ref().err()))
}

/// Returns the JSON text of the `Annotations`. `features` is `None` if the user has overridden that file.
#[wasm_bindgen(js_name = tfdsAnnotations)]
pub fn folder_annotations(
    file: JsValue,
    features: Option<String>,
    class_names: JsValue,
    side_files: JsValue,
) -> Result<JsValue> {
    let root = features.and_then(|text| Feature::parse(&text).ok());
    with_info(file, &|info| {
        let (class_names, side_files) = (from_js(class_names.clone())?, from_js(side_files.clone())?);
        let annotations = annotations::of_folder(info.clone(), root.as_ref(), class_names, side_files);
        Ok(serde_json::to_string(&annotations).map_err(|cause| error!(Limit, "{cause}"))?.into())
    })
}

/// Returns the name of the folder in which the search for a dataset goes on, if there is one.
#[wasm_bindgen(js_name = onlySubfolder)]
pub fn only_subfolder(entries: JsValue) -> Result<Option<String>> {
    let entries: Vec<(String, bool)> = from_js(entries)?;
    let entries = entries.into_iter().map(|(name, folder)| Entry { name, folder, ..Default::default() });
    Ok(layout::only_subfolder(&entries.collect::<Vec<_>>()).map(|entry| entry.name.clone()))
}
