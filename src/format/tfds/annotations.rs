//! Gives the metadata of a TFDS folder the form of [`Annotations`], which every edit and every sink understands.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;

use super::features::{Feature, FeatureKind};
use super::info::DatasetInfo;
use super::stored::StoredFeatures;
use crate::dataset::{Annotations, FieldPath, Media};
use crate::tensor::DType;
use crate::write::stored_tensor::StoredTensor;

/// The file that TFDS gives as `info.metadata`.
pub const METADATA: &str = "metadata.json";

/// What the host has found beside the shards and the files that describe them.
#[derive(Deserialize)]
pub struct SideFiles {
    /// The text of [`METADATA`].
    metadata: Option<String>,
    unread: Vec<String>,
}

/// `root` is absent if the records are not decoded by `features.json`.
pub fn of_folder(
    info: DatasetInfo,
    root: Option<&Feature>,
    class_names: Vec<(FieldPath, Vec<String>)>,
    side_files: SideFiles,
) -> Annotations {
    let DatasetInfo { name, version, config_name, description, other: mut about, .. } = info;
    let supervised_keys = about.remove("supervisedKeys");
    let texts = [
        ("name", Some(name)),
        ("version", version),
        ("configName", config_name),
        ("description", description),
        (METADATA, side_files.metadata),
    ];
    about.extend(texts.into_iter().filter_map(|(key, text)| Some((key.to_owned(), Value::String(text?)))));
    let mut annotations = Annotations { fields: Vec::new(), about, supervised_keys, unread_files: side_files.unread };
    if let Some(root) = root {
        add_feature(&mut annotations, root, &[]);
    }
    for (path, names) in class_names {
        annotations.entry(&path).class_names = Some(names.into());
    }
    annotations
}

/// How the fields that have a known feature of TFDS are stored.
pub fn stored_tensors(annotations: &Annotations) -> Vec<(FieldPath, StoredTensor)> {
    let features: HashMap<_, _> = (annotations.fields.iter())
        .filter_map(|field| Some((&field.path[..], Feature::from_entry(field.tfds_feature.as_ref()?).ok()?)))
        .collect();
    let leaves = features.iter().flat_map(|(path, feature)| {
        let holders = (0..path.len()).filter_map(|depth| features.get(&path[..depth]));
        StoredFeatures::at(feature, path, &holders.flat_map(Feature::levels).collect::<Vec<_>>()).leaves
    });
    leaves.map(|leaf| (leaf.path.clone(), leaf.tensor())).collect()
}

fn add_feature(annotations: &mut Annotations, feature: &Feature, path: &[String]) {
    let field = annotations.entry(path);
    field.tfds_feature = Some(feature.entry.clone());
    match &feature.innermost().kind {
        FeatureKind::Dict(fields) => {
            for (name, field) in fields {
                add_feature(annotations, field, &[path, std::slice::from_ref(name)].concat());
            }
        }
        // A picture of floats is given as a tensor.
        FeatureKind::Image { dtype: Some(DType::FLOAT32), .. } => {}
        FeatureKind::Image { .. } | FeatureKind::LabeledImage { .. } | FeatureKind::Video { .. } => {
            field.media = Some(Media::Image);
        }
        FeatureKind::Audio { lazy_decode: true, .. } => field.media = Some(Media::Audio),
        _ => {}
    }
}
