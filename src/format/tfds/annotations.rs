//! Gives the metadata of a TFDS folder the form of [`Annotations`], which every edit and every sink understands.

use serde_json::Value;

use super::features::{Feature, FeatureKind};
use super::info::DatasetInfo;
use crate::dataset::{Annotations, FieldPath, Media};
use crate::tensor::DType;

/// `root` is absent if the records are not decoded by `features.json`.
pub fn of_folder(info: DatasetInfo, root: Option<&Feature>, class_names: Vec<(FieldPath, Vec<String>)>) -> Annotations {
    let DatasetInfo { name, version, config_name, description, other: mut about, .. } = info;
    let supervised_keys = about.remove("supervisedKeys");
    let texts = [("name", Some(name)), ("version", version), ("configName", config_name), ("description", description)];
    about.extend(texts.into_iter().filter_map(|(key, text)| Some((key.to_owned(), Value::String(text?)))));
    let mut annotations = Annotations { fields: Vec::new(), about, supervised_keys };
    if let Some(root) = root {
        add_feature(&mut annotations, root, &[]);
    }
    for (path, names) in class_names {
        annotations.entry(&path).class_names = Some(names.into());
    }
    annotations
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
