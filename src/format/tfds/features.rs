//! `features.json`, the tree of a dataset's features.

use serde_json::{Value, json};

use super::json;
use crate::error::Result;
use crate::tensor::DType;
use crate::{bail, error};

const MAX_DEPTH: usize = 40;

/// In the present form of the file, a node has its content under one of these keys.
const CONTENT_KEYS: [&str; 10] = [
    "featuresDict",
    "sequence",
    "tensor",
    "text",
    "classLabel",
    "image",
    "boundingBox",
    "audio",
    "video",
    "translation",
];

/// The size of each dimension, where it is known.
pub type Shape = Vec<Option<u64>>;

/// A node of the tree, which TFDS calls a feature connector.
///
/// ```
/// use tfdata_wasm::format::tfds::features::{Feature, FeatureKind};
///
/// let label = Feature::parse(r#"{"pythonClassName": "tfds.ClassLabel", "classLabel": {"numClasses": "3"}}"#)?;
/// assert_eq!(label.kind, FeatureKind::ClassLabel { num_classes: Some(3) });
/// # Ok::<(), tfdata_wasm::error::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Feature {
    /// The name of the Python class, with its module.
    pub python_class: String,
    pub description: Option<String>,
    pub kind: FeatureKind,
    /// The node in the present form of the file, with all its settings, but without the features of any dict in it.
    pub entry: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub enum FeatureKind {
    Dict(Vec<(String, Feature)>),
    /// Its items are stacked into one tensor.
    Sequence {
        item: Box<Feature>,
        length: Option<u64>,
    },
    /// It is stored as a sequence is, but its items are separate tensors, which may differ in shape.
    Dataset {
        item: Box<Feature>,
        length: Option<u64>,
    },
    /// A `Tensor` or a `Scalar`.
    Tensor(TensorFeature),
    /// A sound is stored as its samples, or with `lazy_decode` as its file.
    Audio {
        samples: TensorFeature,
        lazy_decode: bool,
    },
    ClassLabel {
        num_classes: Option<u64>,
    },
    /// Old releases could store a text as the numbers of its tokens.
    Text {
        use_encoder: bool,
    },
    Image {
        dtype: Option<DType>,
        shape: Shape,
    },
    /// A picture whose pixels are the numbers of classes.
    LabeledImage {
        num_classes: Option<u64>,
    },
    BoundingBox,
    Video {
        shape: Shape,
    },
    Translation {
        languages: Vec<String>,
    },
    TranslationVariableLanguages,
    /// A class, a dtype or an encoding that this package does not know. [`Feature::entry`] has all of it.
    Unknown,
}

/// A `Sequence` or a `Dataset` around a feature.
#[derive(Clone, Copy)]
pub struct Level {
    pub length: Option<u64>,
    pub is_dataset: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TensorFeature {
    pub dtype: DType,
    pub shape: Shape,
    pub encoding: TensorEncoding,
    /// Whether a record may lack it.
    pub optional: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TensorEncoding {
    /// The values are in a list of an `Example`.
    None,
    /// The values are one byte string.
    Bytes,
    Zlib,
}

impl Feature {
    pub fn parse(text: &str) -> Result<Self> {
        Self::from_json(&json::parse(text)?, 0)
    }

    pub fn from_entry(entry: &Value) -> Result<Self> {
        Self::from_json(entry, 0)
    }

    /// The feature inside all the sequences and datasets that this one starts with.
    pub fn innermost(&self) -> &Self {
        match &self.kind {
            FeatureKind::Sequence { item, .. } | FeatureKind::Dataset { item, .. } => item.innermost(),
            _ => self,
        }
    }

    /// Those sequences and datasets, with the outermost first.
    pub fn levels(&self) -> Vec<Level> {
        let (FeatureKind::Sequence { item, length } | FeatureKind::Dataset { item, length }) = &self.kind else {
            return Vec::new();
        };
        let level = Level { length: *length, is_dataset: matches!(self.kind, FeatureKind::Dataset { .. }) };
        [vec![level], item.levels()].concat()
    }

    /// Whether its values are known only as they are stored.
    pub fn is_opaque(&self) -> bool {
        self.innermost().kind == FeatureKind::Unknown
    }

    /// The name of the Python class, without its module.
    pub fn class_name(&self) -> &str {
        without_module(&self.python_class)
    }

    /// Releases around 4.2 wrote `{type, content}`, and some later ones put JSON text in `content` or `jsonFeature`.
    fn from_json(node: &Value, depth: usize) -> Result<Self> {
        if !node.is_object() || depth > MAX_DEPTH {
            bail!(Malformed, "it is not a tree of features");
        }
        let python_class = json::text(either(node, "pythonClassName", "type")).unwrap_or_default();
        let proto_content = CONTENT_KEYS.iter().find_map(|key| node.get(key));
        let written = proto_content.or(node.get("content")).unwrap_or(&node["jsonFeature"]["json"]);
        let parsed = written.as_str().map(json::parse).transpose()?;
        let content = parsed.as_ref().unwrap_or(written);
        let is_proto = proto_content.is_some() || node["proto_cls"].is_string();
        let kind = FeatureKind::from_json(without_module(&python_class), content, is_proto, depth)?;
        let description = json::text(&node["description"]);
        let (key, content) = match &kind {
            FeatureKind::Dict(_) => ("featuresDict", json!({"features": {}})),
            FeatureKind::Sequence { item, length } | FeatureKind::Dataset { item, length } => {
                let length = length.map_or("-1".to_owned(), |length| length.to_string());
                ("sequence", json!({"feature": item.entry, "length": length}))
            }
            // Its content may be under a key that only a later release knows.
            _ if node.get("pythonClassName").is_some() => {
                return Ok(Self { python_class, description, kind, entry: node.clone() });
            }
            _ => match content_key(node) {
                Some(key) => (key, content.clone()),
                None => ("jsonFeature", json!({"json": content.to_string()})),
            },
        };
        let mut entry = json!({"pythonClassName": python_class, key: content});
        for key in ["description", "valueRange"].into_iter().filter(|key| node[key].is_string()) {
            entry[key] = node[key].clone();
        }
        Ok(Self { python_class, description, kind, entry })
    }
}

impl FeatureKind {
    fn from_json(class_name: &str, content: &Value, is_proto: bool, depth: usize) -> Result<Self> {
        let child = |node| Feature::from_json(node, depth + 1);
        let item = || child(&content["feature"]).map(Box::new);
        let num_classes = json::size(either(content, "numClasses", "num_classes")).filter(|count| *count > 0);
        Ok(match class_name {
            _ if !content.is_object() => Self::Unknown,
            "FeaturesDict" => {
                let fields = if is_proto { &content["features"] } else { content };
                if !fields.is_object() && !fields.is_null() {
                    bail!(Malformed, "it is not a tree of features");
                }
                let fields = fields.as_object().into_iter().flatten();
                Self::Dict(fields.map(|(name, node)| Ok((name.clone(), child(node)?))).collect::<Result<_>>()?)
            }
            "Sequence" => Self::Sequence { item: item()?, length: dimension(&content["length"])? },
            "Dataset" => Self::Dataset { item: item()?, length: dimension(&content["length"])? },
            "Tensor" | "Scalar" => TensorFeature::from_json(content)?.map_or(Self::Unknown, Self::Tensor),
            "Audio" => {
                let lazy_decode = either(content, "lazyDecode", "lazy_decode") == true;
                TensorFeature::from_json(content)?.map_or(Self::Unknown, |samples| Self::Audio { samples, lazy_decode })
            }
            "ClassLabel" => Self::ClassLabel { num_classes },
            "Text" => Self::Text { use_encoder: content["use_encoder"] == true },
            "Image" => Self::Image { dtype: dtype(&content["dtype"]), shape: shape(&content["shape"])? },
            "LabeledImage" => Self::LabeledImage { num_classes },
            "BBoxFeature" => Self::BoundingBox,
            "Video" => Self::Video { shape: shape(&content["shape"])? },
            "Translation" => Self::Translation { languages: json::texts(&content["languages"]) },
            "TranslationVariableLanguages" => Self::TranslationVariableLanguages,
            _ => Self::Unknown,
        })
    }
}

impl TensorFeature {
    /// A tensor that every record has, as a list.
    pub fn new(dtype: DType, shape: &[Option<u64>]) -> Self {
        Self { dtype, shape: shape.to_vec(), encoding: TensorEncoding::None, optional: false }
    }

    /// Returns `None` if the dtype or the encoding is unknown.
    fn from_json(content: &Value) -> Result<Option<Self>> {
        let shape = shape(&content["shape"])?;
        let encoding = match json::text(&content["encoding"]).map(|name| name.to_ascii_lowercase()).as_deref() {
            None | Some("none") => TensorEncoding::None,
            Some("bytes") => TensorEncoding::Bytes,
            Some("zlib") => TensorEncoding::Zlib,
            Some(_) => return Ok(None),
        };
        Ok(dtype(&content["dtype"]).map(|dtype| Self { dtype, shape, encoding, optional: content["optional"] == true }))
    }
}

/// The key that an old node's content would have in the present form. Plain JSON content has none.
fn content_key(node: &Value) -> Option<&'static str> {
    let message = without_module(node["proto_cls"].as_str().unwrap_or_default());
    let is_own = |key: &&str| key.eq_ignore_ascii_case(message.trim_end_matches("Feature"));
    CONTENT_KEYS.into_iter().find(is_own)
}

fn without_module(python_class: &str) -> &str {
    python_class.rsplit_once('.').map_or(python_class, |(_, name)| name)
}

/// Looks up a key that older releases spelled differently.
fn either<'a>(object: &'a Value, key: &str, old_key: &str) -> &'a Value {
    object.get(key).unwrap_or(&object[old_key])
}

fn dtype(name: &Value) -> Option<DType> {
    match name.as_str()? {
        // These are NumPy's names.
        "object" | "object_" | "str" | "str_" | "bytes" | "bytes_" => Some(DType::STRING),
        name => DType::try_from(name.to_owned()).ok(),
    }
}

fn dimension(size: &Value) -> Result<Option<u64>> {
    if size.is_null() || json::integer(size) == Some(-1) {
        return Ok(None);
    }
    json::size(size).map(Some).ok_or_else(|| error!(Malformed, "{size} is not a size"))
}

fn shape(shape: &Value) -> Result<Shape> {
    shape.as_array().or(shape["dimensions"].as_array()).into_iter().flatten().map(dimension).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(json: &Value) -> Result<Feature> {
        Feature::parse(&json.to_string())
    }

    #[test]
    fn every_form_of_the_file_gives_the_same_tensor() {
        let old_content = json!({"shape": [null, 2], "dtype": "int32"});
        for json in [
            json!({"pythonClassName": "a.Tensor", "tensor": {"shape": {"dimensions": ["-1", "2"]}, "dtype": "int32"}}),
            json!({"pythonClassName": "a.Tensor", "jsonFeature": {"json": old_content.to_string()}}),
            json!({"type": "a.Tensor", "content": old_content}),
            json!({"type": "a.Tensor", "content": old_content.to_string()}),
        ] {
            let expected = FeatureKind::Tensor(TensorFeature::new(DType::INT32, &[None, Some(2)]));
            assert_eq!(parse(&json).unwrap().kind, expected, "{json}");
        }
    }

    #[test]
    fn a_dict_keeps_its_order_and_the_classes_that_are_unknown() {
        let own =
            json!({"pythonClassName": "my.Mesh", "description": "A mesh.", "jsonFeature": {"json": "{\"a\": 1}"}});
        let text = json!({"pythonClassName": "a.Text", "text": {}});
        let dict = json!({"pythonClassName": "a.FeaturesDict", "featuresDict": {"features": {"z": own, "a": text}}});
        let FeatureKind::Dict(fields) = parse(&dict).unwrap().kind else { panic!() };
        let (name, mesh) = &fields[0];
        assert_eq!((name.as_str(), mesh.class_name(), &mesh.kind), ("z", "Mesh", &FeatureKind::Unknown));
        assert_eq!((mesh.description.as_deref(), &mesh.entry), (Some("A mesh."), &own));
    }

    #[test]
    fn a_tree_that_is_too_deep_or_has_a_wrong_size_is_refused() {
        let text = json!({"type": "Text", "content": {}});
        let deep = (0..=MAX_DEPTH).fold(text, |item, _| json!({"type": "Sequence", "content": {"feature": item}}));
        assert_eq!(parse(&deep).unwrap_err().cause, "it is not a tree of features");
        let negative = json!({"type": "Tensor", "content": {"shape": [-2], "dtype": "int32"}});
        assert_eq!(parse(&negative).unwrap_err().cause, "-2 is not a size");
    }
}
