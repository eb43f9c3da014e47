//! Chooses the features of a dataset.
//!
//! A field keeps the feature that its annotation has, as long as that suits its values. Any other is inferred.

use std::collections::{HashMap, HashSet};

use arrow_schema::Field;
use serde_json::{Map, Value};

use super::entries;
use super::headers::Header;
use super::observations::Observations;
use super::tensor_type::{Content, TensorType};
use crate::batch::infer::is_single_feature;
use crate::batch::{FieldExt, Role};
use crate::dataset::{Annotations, FieldAnnotation, FieldPath, Media};
use crate::error;
use crate::error::{Error, Reason, Result};
use crate::format::table::VALUE;
use crate::format::tfds::features::{Feature, FeatureKind, Level};
use crate::format::tfds::stored::StoredFeatures;
use crate::tensor::{Class, DType};
use crate::write::stored_tensor::StoredTensor;

/// The name that RLDS gives to the steps of an episode.
const STEPS: &str = "steps";
const SEQUENCE: Level = Level { length: None, is_dataset: false };
/// Protobuf's JSON parser takes 100 nested messages, and each dict or sequence is two.
const MAX_DEPTH: usize = 40;

pub struct Features {
    /// The content of `features.json`.
    pub root: Value,
    pub stored: StoredFeatures,
    /// How each field is encoded, with its path in the elements.
    pub tensors: Vec<(FieldPath, StoredTensor)>,
    /// The pictures and sounds that are written as plain bytes.
    pub undecoded: Vec<String>,
}

/// What the choice depends on, besides the type.
pub struct Evidence<'a> {
    pub annotations: &'a Annotations,
    pub observations: &'a Observations,
    /// Whether the elements are `Example`s, in which a single value is a list of one.
    pub has_examples: bool,
    pub round_floats: bool,
}

impl Features {
    pub fn choose(elements: &Field, evidence: &Evidence) -> Result<Self> {
        let annotations = evidence.annotations.fields.iter().map(|field| (&field.path[..], field)).collect();
        let mut chooser = Chooser { evidence, annotations, opaque: Vec::new(), undecoded: Vec::new() };
        let elements = TensorType::of(elements);
        if matches!(elements.content, Content::Nothing) || elements.leaves().is_empty() && !chooser.is_opaque(&[]) {
            return Err(error!(Unsupported, "no element has any values, and TFDS needs at least one feature"));
        }
        let mut root = chooser.feature(&elements, &[], &[], 0)?;
        let is_dict = matches!(elements.content, Content::Dict(_));
        if !is_dict {
            root = entries::dict(Map::from_iter([(VALUE.to_owned(), root)]));
        }
        let stored = StoredFeatures::new(&Feature::from_entry(&root)?);
        let known = stored.leaves.iter().map(|leaf| (leaf.path[usize::from(!is_dict)..].to_vec(), leaf.tensor()));
        let tensors: Vec<_> = known.chain(chooser.opaque).collect();
        check_keys(&tensors)?;
        Ok(Self { root, stored, tensors, undecoded: chooser.undecoded })
    }
}

struct Chooser<'a> {
    evidence: &'a Evidence<'a>,
    annotations: HashMap<&'a [String], &'a FieldAnnotation>,
    /// The stored lists of the features whose classes are unknown.
    opaque: Vec<(FieldPath, StoredTensor)>,
    undecoded: Vec<String>,
}

impl Chooser<'_> {
    /// `around` has the sequences that hold the field. The last `pending` of them are also the field's own first
    /// dimensions, because they were given as a dict of lists and not as a list of dicts.
    fn feature(&mut self, found: &TensorType, path: &[String], around: &[Level], pending: usize) -> Result<Value> {
        if path.len() + around.len() + found.sizes.len().saturating_sub(pending) > MAX_DEPTH {
            return Err(refusal(path, &format!("it is nested more than {MAX_DEPTH} deep")));
        }
        let annotated = self.annotated(path);
        let dict = annotated.as_ref().filter(|feature| matches!(feature.innermost().kind, FeatureKind::Dict(_)));
        if let Some(feature) = annotated.as_ref().filter(|_| dict.is_none())
            && let Some(entry) = self.kept(feature, found, path, around, pending)
        {
            return Ok(entry);
        }
        let mut entry = match found.content {
            Content::Dict(fields) => self.dict(dict, (found, fields), path, around, pending)?,
            _ => self.inferred(found, path, around, pending)?,
        };
        if let Some(description) = annotated.and_then(|feature| feature.description) {
            entry["description"] = description.into();
        }
        Ok(entry)
    }

    fn annotated(&self, path: &[String]) -> Option<Feature> {
        Feature::from_entry(self.annotations.get(path)?.tfds_feature.as_ref()?).ok()
    }

    fn is_opaque(&self, path: &[String]) -> bool {
        self.annotated(path).is_some_and(|feature| feature.is_opaque())
    }

    fn class_count(&self, path: &[String]) -> Option<usize> {
        self.annotations.get(path)?.class_names.as_ref().map(|names| names.len()).filter(|count| *count > 0)
    }

    fn dict(
        &mut self,
        annotated: Option<&Feature>,
        (found, dict): (&TensorType, &Field),
        path: &[String],
        around: &[Level],
        pending: usize,
    ) -> Result<Value> {
        if dict.role() == Some(Role::Map) {
            return Err(refusal(path, "it is a map"));
        }
        let (lists, leaves) = (found.sizes.len().saturating_sub(pending), found.leaves());
        let suits = |levels: &[Level]| {
            let lengths: Vec<_> = around[around.len() - pending..].iter().chain(levels).map(|at| at.length).collect();
            let is_opaque = |inner: &[String]| (1..=inner.len()).any(|n| self.is_opaque(&[path, &inner[..n]].concat()));
            let needs_one_length = levels.first().is_some_and(|level| level.is_dataset) && lists == 0;
            levels.len() >= lists
                && (levels.is_empty() || !leaves.is_empty())
                && !(needs_one_length && self.evidence.observations.of(path).is_uneven)
                && leaves.iter().all(|(inner, leaf)| leaf.starts_with(&lengths) || is_opaque(inner))
        };
        let steps = [Level { is_dataset: true, ..SEQUENCE }];
        let (levels, mut entry) = match annotated.map(|feature| (feature.levels(), feature.entry.clone())) {
            Some((levels, entry)) if suits(&levels) => (levels, entry),
            _ => {
                let is_steps = around.is_empty() && path.last().is_some_and(|name| name == STEPS) && suits(&steps);
                let levels = if is_steps { steps.into() } else { vec![SEQUENCE; lists] };
                let entry = entries::inside(&levels, entries::dict(Map::new()));
                (levels, entry)
            }
        };
        if lists > 0 && leaves.is_empty() {
            return Err(refusal(path, "it is a list of objects that have no fields"));
        }
        let (around, pending) = ([around, &levels].concat(), pending + levels.len() - found.sizes.len());
        let mut features = Map::new();
        for field in dict.children() {
            let mut inner = TensorType::of(field);
            if self.evidence.has_examples && is_single_feature(dict, field) {
                inner.sizes.clear();
            }
            let path = [path, std::slice::from_ref(field.name())].concat();
            features.insert(field.name().clone(), self.feature(&inner, &path, &around, pending)?);
        }
        entries::innermost(&mut entry)["featuresDict"]["features"] = features.into();
        Ok(entry)
    }

    /// Returns the entry of an annotated feature that suits the field, perhaps after it has gained or lost sequences.
    fn kept(
        &mut self,
        feature: &Feature,
        found: &TensorType,
        path: &[String],
        around: &[Level],
        pending: usize,
    ) -> Option<Value> {
        let leaves = found.leaves();
        if feature.is_opaque() {
            for (inner, leaf) in leaves {
                let path = [path, &inner].concat();
                let tensor = StoredTensor::list(path.join("/"), leaf.dtype().unwrap_or(DType::STRING));
                self.opaque.push((path, tensor));
            }
            return Some(feature.entry.clone());
        }
        let suits = |entry: &Value| {
            let Ok(feature) = Feature::from_entry(entry) else { return false };
            let stored = StoredFeatures::at(&feature, path, around).leaves;
            stored.len() == leaves.len()
                && stored.iter().all(|leaf| {
                    let found = leaves.iter().find(|(inner, _)| *inner == leaf.path[path.len()..]);
                    found
                        .is_some_and(|(_, found)| self.holds(&leaf.tensor(), found, &leaf.path, around.len() - pending))
                })
        };
        let item = feature.innermost();
        let rewrapped =
            (0..=found.sizes.len()).map(|count| entries::inside(&vec![SEQUENCE; count], item.entry.clone()));
        let mut entry = std::iter::once(feature.entry.clone()).chain(rewrapped).find(suits)?;
        match (&item.kind, self.evidence.observations.of(path).files.flatten(), self.class_count(path)) {
            (FeatureKind::Image { shape, .. }, Some(Header::Picture { height, width, .. }), _)
                if shape
                    .iter()
                    .zip([height, width])
                    .any(|(declared, size)| declared.is_some() && *declared != size) =>
            {
                return None;
            }
            (FeatureKind::ClassLabel { num_classes }, _, Some(count)) if *num_classes != Some(count as u64) => {
                let label = entries::innermost(&mut entry).as_object_mut()?;
                label.remove("jsonFeature");
                label.append(entries::class_label(count).as_object_mut()?);
            }
            _ => {}
        }
        Some(entry)
    }

    /// The first `outer` sequences of `tensor` are not dimensions of `found`.
    fn holds(&self, tensor: &StoredTensor, found: &TensorType, path: &[String], outer: usize) -> bool {
        let declared = [&tensor.lengths[outer..], &tensor.shape].concat();
        let would_round = tensor.encoding.is_none() && self.evidence.observations.of(path).has_wide_floats;
        found.starts_with(&declared)
            && found.sizes.len() <= declared.len()
            && found.dtype().is_none_or(|dtype| dtype == tensor.dtype)
            && (!would_round || self.evidence.round_floats)
    }

    fn inferred(&mut self, found: &TensorType, path: &[String], around: &[Level], pending: usize) -> Result<Value> {
        let shape: Vec<_> = found.sizes.iter().skip(pending).map(|size| size.fixed()).collect();
        let each_value = |item| Ok(entries::inside(&vec![SEQUENCE; shape.len()], item));
        let Content::Values(leaf) = found.content else { return each_value(entries::text()) };
        let (dtype, observed) = (leaf.dtype.standard(), self.evidence.observations.of(path));
        let media = self.annotations.get(path).and_then(|field| field.media);
        match (dtype.class(), observed.files.flatten(), self.class_count(path)) {
            (Class::Bytes, ..) if dtype != DType::STRING => return Err(refusal(path, &format!("it is a {dtype}"))),
            (Class::Bytes, Some(Header::Picture { dtype, channels, .. }), _) => {
                return each_value(entries::image(dtype, channels));
            }
            (Class::Bytes, Some(Header::Wav { channels, sample_rate }), _) if media == Some(Media::Audio) => {
                return each_value(entries::wav(channels, sample_rate));
            }
            (Class::Bytes, ..) => {
                self.undecoded.extend(media.map(|_| path.join(".")));
                return each_value(if leaf.is_text { entries::text() } else { entries::tensor(dtype, &[], false) });
            }
            (Class::Signed | Class::Unsigned, _, Some(count)) => return each_value(entries::class_label(count)),
            _ => {}
        }
        // A list has only float32 and int64.
        let needs_bytes = matches!(dtype, DType::FLOAT64 | DType::UINT64) || dtype.class() == Class::Complex;
        let (unknown, last_unknown) =
            (shape.iter().filter(|size| size.is_none()), shape.iter().rposition(Option::is_none));
        let is_one_tensor = match (around, unknown.count()) {
            // TFDS would decode the values of a sequence one by one. The items of a dataset may differ in shape.
            ([] | [Level { is_dataset: true, .. }], 1) if last_unknown == Some(0) => needs_bytes,
            // TensorFlow cannot decode the bytes of a uint32.
            ([], 1..) => !observed.has_lists && dtype != DType::UINT32,
            _ => false,
        };
        let (sequences, shape) = shape.split_at(last_unknown.filter(|_| !is_one_tensor).map_or(0, |axis| axis + 1));
        let is_bytes = needs_bytes || shape.iter().filter(|size| size.is_none()).count() > 1;
        Ok(entries::inside(&vec![SEQUENCE; sequences.len()], entries::tensor(dtype, shape, is_bytes)))
    }
}

fn refusal(path: &[String], cause: &str) -> Error {
    error!(Unsupported, "{cause}, which TFDS cannot hold")
        .in_field(&path.join("."))
        .with_advice("Leave the field out with `drop`")
        .with_option("drop")
}

fn check_keys(tensors: &[(FieldPath, StoredTensor)]) -> Result<()> {
    let mut known = HashSet::new();
    for (path, tensor) in tensors {
        // TFDS first joins the path, and then adds the keys of the parts.
        let keys: HashSet<_> = tensor.keys().cloned().chain([path.join("/")]).collect();
        if let Some(key) = keys.into_iter().find(|key| !known.insert(key.clone())) {
            return Err(error!(InvalidArgument, "two fields would both become the feature \"{key}\"")
                .with_reason(Reason::NameCollision)
                .with_advice("Give one another name with `rename`")
                .with_option("rename"));
        }
    }
    Ok(())
}
