//! The nodes of `features.json`, as TFDS writes them.

use serde_json::{Map, Value, json};

use crate::format::tfds::features::Level;
use crate::tensor::DType;

fn entry(class: &str, key: &str, content: Value) -> Value {
    json!({"pythonClassName": format!("tensorflow_datasets.core.features.{class}"), key: content})
}

/// Protobuf's JSON has a 64-bit integer as a string.
fn size(size: Option<u64>) -> String {
    size.map_or("-1".to_owned(), |size| size.to_string())
}

fn shape(sizes: &[Option<u64>]) -> Value {
    json!({"dimensions": sizes.iter().copied().map(size).collect::<Vec<_>>()})
}

pub fn dict(features: Map<String, Value>) -> Value {
    entry("features_dict.FeaturesDict", "featuresDict", json!({"features": features}))
}

/// `levels` has the outermost first.
pub fn inside(levels: &[Level], item: Value) -> Value {
    levels.iter().rfold(item, |item, level| {
        let class = if level.is_dataset { "dataset_feature.Dataset" } else { "sequence_feature.Sequence" };
        let mut sequence = entry(class, "sequence", json!({"length": size(level.length)}));
        sequence["sequence"]["feature"] = item;
        sequence
    })
}

/// The node inside all the sequences that `entry` starts with.
pub fn innermost(entry: &mut Value) -> &mut Value {
    if entry.pointer("/sequence/feature").is_some() { innermost(&mut entry["sequence"]["feature"]) } else { entry }
}

pub fn tensor(dtype: DType, sizes: &[Option<u64>], is_bytes: bool) -> Value {
    let encoding = if is_bytes { "bytes" } else { "none" };
    let content = json!({"shape": shape(sizes), "dtype": dtype.name(), "encoding": encoding});
    entry("tensor_feature.Tensor", "tensor", content)
}

pub fn text() -> Value {
    entry("text_feature.Text", "text", json!({}))
}

pub fn class_label(count: usize) -> Value {
    entry("class_label_feature.ClassLabel", "classLabel", json!({"numClasses": count.to_string()}))
}

pub fn image(dtype: DType, channels: u8) -> Value {
    // TensorFlow cannot be asked for two channels, but gives those of the file if it is asked for none.
    let channels = Some(channels.into()).filter(|channels| *channels != 2);
    entry("image_feature.Image", "image", json!({"shape": shape(&[None, None, channels]), "dtype": dtype.name()}))
}

/// With `lazyDecode` a record holds the file itself.
pub fn wav(channels: u16, sample_rate: u32) -> Value {
    let sizes = [None, Some(channels.into())];
    let content = json!({
        "shape": shape(&sizes[..if channels > 1 { 2 } else { 1 }]),
        "dtype": "int64",
        "fileFormat": "wav",
        "sampleRate": sample_rate.to_string(),
        "encoding": "NONE",
        "lazyDecode": true,
    });
    entry("audio_feature.Audio", "audio", content)
}
