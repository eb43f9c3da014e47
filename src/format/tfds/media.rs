//! What a program needs in order to show a field: whether it holds pictures, masks, sound or boxes, and in what form.

use serde::Serialize;
use serde_json::Value;

use super::features::{Feature, FeatureKind};
use super::json;
use crate::dataset::{FieldAnnotation, FieldPath, Media};

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FieldMedia {
    path: FieldPath,
    kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    channels: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sample_rate: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    box_format: Option<String>,
}

impl FieldMedia {
    /// Returns `None` if the annotation declares none of these kinds.
    pub fn of(field: FieldAnnotation) -> Option<Self> {
        let feature = field.tfds_feature.and_then(|entry| Feature::from_entry(&entry).ok());
        let declared = feature.and_then(|feature| Self::of_feature(feature.innermost()));
        let media = declared.or(field.media.map(|media| match media {
            Media::Image => Self::new("image"),
            Media::Audio => Self::new("audio"),
        }))?;
        Some(Self { path: field.path, ..media })
    }

    fn new(kind: &'static str) -> Self {
        Self { kind, ..Self::default() }
    }

    fn of_feature(Feature { kind, entry, .. }: &Feature) -> Option<Self> {
        // Old releases wrote the settings as JSON text, with Python's names.
        let old = entry["jsonFeature"]["json"].as_str().and_then(|text| json::parse(text).ok()).unwrap_or(Value::Null);
        let setting = |content: &str, key: &str, old_key: &str| entry[content].get(key).unwrap_or(&old[old_key]);
        Some(match kind {
            FeatureKind::LabeledImage { .. } => Self::new("mask"),
            FeatureKind::Image { shape, .. } | FeatureKind::Video { shape } => {
                let channels = shape.last().copied().flatten();
                let is_mask = channels == Some(1) && setting("image", "useColormap", "use_colormap") == true;
                Self { channels, ..Self::new(if is_mask { "mask" } else { "image" }) }
            }
            FeatureKind::Audio { .. } => {
                let sample_rate = json::size(setting("audio", "sampleRate", "sample_rate")).filter(|rate| *rate > 0);
                Self { sample_rate, ..Self::new("audio") }
            }
            FeatureKind::BoundingBox => Self {
                box_format: json::text(setting("boundingBox", "bboxFormat", "bbox_format")),
                ..Self::new("boxes")
            },
            _ => return None,
        })
    }
}
