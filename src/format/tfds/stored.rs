//! Works out how TFDS stores a tree of features in an `Example`: under which keys, and with which encodings.

use serde::Serialize;

use super::features::{Feature, FeatureKind, Level, Shape, TensorEncoding, TensorFeature};
use super::labels::LabelsFile;
use crate::decode;
use crate::error::{Reason, Result};
use crate::tensor::DType;
use crate::warning::Warning;
use crate::write::stored_tensor::StoredTensor;

/// TensorFlow's limit.
const MAX_RANK: usize = 254;
/// The most values that stand in for an optional tensor that is absent.
const MAX_DEFAULT_VALUES: u64 = 1 << 22;

/// The names that lead from the element to one of its parts.
pub type Path = Vec<String>;

/// A tree of features, flattened into what reading it needs.
#[derive(Debug, Default, Serialize)]
pub struct StoredFeatures {
    pub leaves: Vec<Leaf>,
    /// The element has these dicts even if they hold no leaf.
    pub dicts: Vec<Path>,
    /// The nested datasets, such as the steps of an episode.
    pub datasets: Vec<Path>,
    /// The files that may hold class names.
    pub labels: Vec<LabelsFile>,
    pub unknown: Vec<UnknownFeature>,
}

/// A feature whose stored form is not known.
#[derive(Debug, Serialize)]
pub struct UnknownFeature {
    pub path: Path,
    #[serde(skip)]
    pub class_name: String,
}

/// One tensor of an element. JavaScript sees it as the `Leaf` of `js/features/declarations.ts`.
#[derive(Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Leaf {
    pub path: Path,
    /// The stored feature that holds the values.
    pub key: String,
    pub dtype: DType,
    /// The shape of one item. Only a repeated leaf has more than one item.
    pub shape: Shape,
    pub encoding: Option<Encoding>,
    /// It is set if each byte string is one item, and holds their number if that is fixed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeats: Option<Option<u64>>,
    /// The length of each sequence around it, with the outermost first.
    #[serde(skip)]
    pub lengths: Shape,
    /// How many of the items' first dimensions are ragged.
    pub ragged_axes: usize,
    /// The stored feature that holds each item's dimensions.
    pub shape_key: Option<String>,
    /// The stored features that hold the row lengths of a nested sequence, with the outermost first.
    pub length_keys: Vec<String>,
    /// A uint64 is stored as the bits of an int64.
    pub is_bitcast: bool,
    /// The value that fills an optional tensor which a record lacks.
    pub fill: Option<Fill>,
    /// It is always true, and lets the decoder give advice that suits a TFDS folder.
    pub is_from_tfds: bool,
}

/// How one item is stored as one byte string.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Encoding {
    Raw,
    Zlib,
    /// The four channels of each pixel are the bytes of a float32.
    Png,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Fill {
    Bool(bool),
    /// JavaScript gets an `i128` as a bigint.
    Integer(i128),
    Float(f64),
    Text(&'static str),
}

impl Leaf {
    /// The same, in the form that writing takes.
    pub fn tensor(&self) -> StoredTensor {
        let has_items_in_shape = self.encoding.is_none() && !self.lengths.is_empty();
        StoredTensor {
            key: self.key.clone(),
            dtype: self.dtype,
            lengths: self.lengths.clone(),
            shape: self.shape[usize::from(has_items_in_shape)..].to_vec(),
            encoding: self.encoding.map(|encoding| match encoding {
                Encoding::Raw => decode::Encoding::Raw,
                Encoding::Zlib => decode::Encoding::Zlib,
                Encoding::Png => decode::Encoding::Png,
            }),
            shape_key: self.shape_key.clone(),
            length_keys: self.length_keys.clone(),
            is_optional: self.fill.is_some() && self.lengths.is_empty(),
        }
    }
}

/// Where a feature is in the tree.
#[derive(Clone)]
struct Position {
    path: Path,
    /// The outermost comes first.
    levels: Vec<Level>,
}

impl Position {
    fn field(&self, name: &str) -> Self {
        Self { path: [&self.path[..], &[name.to_owned()]].concat(), ..self.clone() }
    }

    fn item(&self, length: Option<u64>, is_dataset: bool) -> Self {
        Self { levels: [&self.levels[..], &[Level { length, is_dataset }]].concat(), ..self.clone() }
    }

    fn key(&self, suffixes: &[Option<&str>]) -> String {
        let parts: Vec<_> = self.path.iter().map(String::as_str).chain(suffixes.iter().flatten().copied()).collect();
        parts.join("/")
    }
}

impl StoredFeatures {
    pub fn new(root: &Feature) -> Self {
        Self::at(root, &[], &[])
    }

    /// The part of a tree that is at `path`, inside the sequences `levels`.
    pub fn at(feature: &Feature, path: &[String], levels: &[Level]) -> Self {
        let mut stored = Self::default();
        stored.visit(feature, &Position { path: path.to_vec(), levels: levels.to_vec() });
        stored
    }

    /// Takes the outcome of reading `features.json`. Without features, the records are to be read as they are stored.
    pub fn with_warnings(root: Result<Feature>) -> (Option<Self>, Vec<Warning>) {
        let warning = |message| Warning::new(Reason::UnknownFeatureClass, message);
        let stored = match root {
            Ok(root) => Self::new(&root),
            Err(error) => {
                let message =
                    format!("The records are given as they are stored, because features.json cannot be read: {error}.");
                return (None, vec![warning(message)]);
            }
        };
        let warnings = stored.unknown.iter().map(|UnknownFeature { path, class_name }| {
            let name = path.join("/");
            let message = format!(
                "The feature {name:?} is given as it is stored, because this {class_name:?} is not understood."
            );
            Warning { field: Some(name).filter(|name| !name.is_empty()), ..warning(message) }
        });
        let warnings = warnings.collect();
        (stored.unknown.iter().all(|feature| !feature.path.is_empty()).then_some(stored), warnings)
    }

    fn visit(&mut self, feature: &Feature, at: &Position) {
        let list = |dtype, shape: &[Option<u64>], at: &Position| tensor_leaf(&TensorFeature::new(dtype, shape), at);
        let string = |at: &Position| list(DType::STRING, &[], at);
        if let FeatureKind::ClassLabel { num_classes } | FeatureKind::LabeledImage { num_classes } = feature.kind {
            self.labels.extend(LabelsFile::new(&at.path, num_classes));
        }
        let leaves = match &feature.kind {
            FeatureKind::Dict(fields) => {
                self.dicts.push(at.path.clone());
                return fields.iter().for_each(|(name, field)| self.visit(field, &at.field(name)));
            }
            FeatureKind::Sequence { item, length } => return self.visit(item, &at.item(*length, false)),
            FeatureKind::Dataset { item, length } => {
                self.datasets.push(at.path.clone());
                return self.visit(item, &at.item(*length, true));
            }
            FeatureKind::Tensor(tensor) | FeatureKind::Audio { samples: tensor, lazy_decode: false } => {
                vec![tensor_leaf(tensor, at)]
            }
            FeatureKind::Image { dtype: Some(DType::FLOAT32), shape } => {
                vec![matches!(shape[..], [_, _, Some(1)]).then(|| leaf(DType::FLOAT32, shape, Some(Encoding::Png), at))]
            }
            FeatureKind::Text { use_encoder: false }
            | FeatureKind::Audio { .. }
            | FeatureKind::Image { .. }
            | FeatureKind::LabeledImage { .. } => vec![string(at)],
            FeatureKind::Text { use_encoder: true } => vec![list(DType::INT64, &[None], at)],
            FeatureKind::ClassLabel { .. } => vec![list(DType::INT64, &[], at)],
            FeatureKind::BoundingBox => vec![list(DType::FLOAT32, &[Some(4)], at)],
            FeatureKind::Video { shape } => vec![string(&at.item(shape.first().copied().flatten(), false))],
            FeatureKind::Translation { languages } => languages.iter().map(|name| string(&at.field(name))).collect(),
            FeatureKind::TranslationVariableLanguages => {
                ["language", "translation"].map(|name| string(&at.field(name).item(None, false))).into()
            }
            FeatureKind::Unknown => vec![None],
        };
        match leaves.into_iter().collect::<Option<Vec<_>>>() {
            Some(leaves) => self.leaves.extend(leaves),
            None => {
                self.unknown.push(UnknownFeature { path: at.path.clone(), class_name: feature.class_name().into() })
            }
        }
    }
}

/// Returns `None` if TFDS has no way to store such a tensor.
fn tensor_leaf(&TensorFeature { dtype, ref shape, encoding, optional }: &TensorFeature, at: &Position) -> Option<Leaf> {
    let encoding = match encoding {
        TensorEncoding::None => None,
        TensorEncoding::Bytes => Some(Encoding::Raw),
        TensorEncoding::Zlib => Some(Encoding::Zlib),
    };
    let mut leaf = leaf(dtype, shape, encoding, at);
    let is_storable = match encoding {
        Some(_) => dtype.size() > 0,
        None => lowest_value(dtype).is_some() && unknown_sizes(&leaf.shape) <= 1,
    };
    if optional && unknown_sizes(&leaf.shape) == 0 {
        let values = leaf.shape.iter().flatten().fold(1_u64, |count, size| count.saturating_mul(*size));
        leaf.fill = lowest_value(dtype).filter(|_| values <= MAX_DEFAULT_VALUES);
    }
    (is_storable && shape.len() <= MAX_RANK).then_some(leaf)
}

fn leaf(dtype: DType, item_shape: &[Option<u64>], encoding: Option<Encoding>, at: &Position) -> Leaf {
    let is_nested = at.levels.len() > 1;
    // The items of nested sequences are stored as one flat list, so their number is never fixed.
    let items = at.levels.last().map(|level| level.length.filter(|_| !is_nested));
    // One unknown size follows from the number of bytes, and a PNG states its own.
    let has_shape_key = matches!(encoding, Some(Encoding::Raw | Encoding::Zlib)) && unknown_sizes(item_shape) > 1;
    let (value, flat_values) = (has_shape_key.then_some("value"), is_nested.then_some("ragged_flat_values"));
    let shapes_may_differ = encoding.is_some() && at.levels.last().is_some_and(|level| level.is_dataset);
    let last_unknown = item_shape.iter().rposition(Option::is_none).filter(|_| shapes_may_differ);
    let length_key = |level| at.key(&[value, Some(&format!("ragged_row_lengths_{level}"))]);
    Leaf {
        path: at.path.clone(),
        key: at.key(&[value, flat_values]),
        dtype,
        shape: items.filter(|_| encoding.is_none()).into_iter().chain(item_shape.iter().copied()).collect(),
        encoding,
        repeats: items.filter(|_| encoding.is_some()),
        lengths: at.levels.iter().map(|level| level.length).collect(),
        ragged_axes: last_unknown.map_or(0, |axis| axis + 1),
        shape_key: has_shape_key.then(|| at.key(&[Some("shape"), flat_values])),
        length_keys: (0..at.levels.len().saturating_sub(1)).map(length_key).collect(),
        is_bitcast: dtype.name() == "uint64",
        fill: None,
        is_from_tfds: true,
    }
}

fn unknown_sizes(shape: &[Option<u64>]) -> usize {
    shape.iter().filter(|size| size.is_none()).count()
}

/// What TFDS gives for an optional feature that is absent. It is `None` for a dtype that a list cannot hold.
fn lowest_value(dtype: DType) -> Option<Fill> {
    Some(match dtype.name() {
        "string" => Fill::Text(""),
        "bool" => Fill::Bool(false),
        "uint8" | "uint16" | "uint32" | "uint64" => Fill::Integer(0),
        "int8" | "int16" | "int32" | "int64" => Fill::Integer(-1 << (8 * dtype.size() - 1)),
        "float16" => Fill::Float(-65504.0),
        "bfloat16" => Fill::Float(f32::from_bits(0xff7f_0000).into()),
        "float32" => Fill::Float(f32::MIN.into()),
        // TFDS parses every float as a float32, in which the lowest float64 overflows.
        "float64" => Fill::Float(f64::NEG_INFINITY),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// The stored form of the feature `x`, inside the given classes of sequence, of which the outermost comes first.
    fn stored(sequences: &[&str], class: &str, content: Value) -> StoredFeatures {
        let inner = json!({"type": class, "content": content});
        let x = sequences.iter().rfold(inner, |item, class| json!({"type": class, "content": {"feature": item}}));
        StoredFeatures::new(&Feature::parse(&json!({"type": "FeaturesDict", "content": {"x": x}}).to_string()).unwrap())
    }

    fn encoded(shape: Value) -> Value {
        json!({"dtype": "int32", "shape": shape, "encoding": "zlib"})
    }

    #[test]
    fn nested_sequences_and_unknown_shapes_have_keys_of_their_own() {
        let leaf = stored(&["Sequence", "Sequence"], "Tensor", encoded(json!([null, null]))).leaves.remove(0);
        assert_eq!(leaf.key, "x/value/ragged_flat_values");
        assert_eq!(leaf.shape_key.unwrap(), "x/shape/ragged_flat_values");
        assert_eq!(leaf.length_keys, ["x/value/ragged_row_lengths_0"]);
    }

    #[test]
    fn the_items_of_a_dataset_are_ragged_up_to_their_last_unknown_size() {
        let axes = |class, shape| stored(&[class], "Tensor", encoded(shape)).leaves[0].ragged_axes;
        assert_eq!(axes("Dataset", json!([2, 3])), 0);
        assert_eq!(axes("Dataset", json!([null, 3])), 1);
        assert_eq!(axes("Dataset", json!([2, null, 3])), 2);
        assert_eq!(axes("Sequence", json!([2, null, 3])), 0);
    }

    #[test]
    fn only_a_picture_of_floats_is_decoded() {
        let image = |dtype| stored(&[], "Image", json!({"dtype": dtype, "shape": [null, null, 1]})).leaves.remove(0);
        assert_eq!((image("float32").encoding, image("float32").key), (Some(Encoding::Png), "x".to_owned()));
        assert_eq!((image("uint16").encoding, image("uint16").dtype), (None, DType::STRING));
    }

    #[test]
    fn an_optional_tensor_is_filled_with_its_lowest_value() {
        let fill = |dtype| stored(&[], "Scalar", json!({"dtype": dtype, "optional": true})).leaves[0].fill;
        assert_eq!(fill("int64"), Some(Fill::Integer(i64::MIN.into())));
        assert_eq!(fill("str"), Some(Fill::Text("")));
    }

    #[test]
    fn a_tensor_that_tfds_cannot_store_is_unknown() {
        for content in [
            json!({"dtype": "int32", "shape": [null, null]}),
            json!({"dtype": "complex64"}),
            json!({"dtype": "string", "encoding": "bytes"}),
            json!({"dtype": "int32", "encoding": "lz4"}),
        ] {
            let StoredFeatures { leaves, unknown, .. } = stored(&[], "Tensor", content.clone());
            assert_eq!((leaves.len(), unknown.len()), (0, 1), "{content}");
        }
    }
}
