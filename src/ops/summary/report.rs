//! Turns totals into the summary that a user sees. `js/summary/types.ts` describes its members.

use serde::Serialize;

use super::extremes::Extreme;
use super::numbers::Numbers;
use super::sorted_positions;
use super::totals::{FieldTotals, Key, Section, Size, Totals};
use crate::tensor::{DType, Number};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub count: u64,
    pub fields: Vec<FieldSummary>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub more_fields: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FieldSummary {
    /// The number under which the field's values are handed over.
    #[serde(skip)]
    pub number: usize,
    pub path: String,
    pub dtype: Option<DType>,
    /// A sparse tensor's sizes may be too large for a JavaScript number to hold exactly.
    pub shape: Option<Vec<Option<f64>>>,
    pub present: u64,
    pub min: Option<Scalar>,
    pub max: Option<Scalar>,
    pub mean: Option<f64>,
    pub std: Option<f64>,
    pub nan: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_length: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_length_index: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_length: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_length_index: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_index: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_index: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quantiles: Option<Vec<f64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quantile_error: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dimensions: Option<Vec<DimensionSummary>>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub too_many_dimensions: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DimensionSummary {
    pub min: Option<Scalar>,
    pub max: Option<Scalar>,
    pub mean: Option<f64>,
    pub std: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quantiles: Option<Vec<f64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quantile_error: Option<f64>,
}

impl DimensionSummary {
    pub(super) fn new(numbers: &Numbers, dtype: DType) -> Self {
        Self {
            min: scalar(numbers.extremes.min, Some(dtype)),
            max: scalar(numbers.extremes.max, Some(dtype)),
            mean: numbers.mean(dtype),
            std: numbers.deviation(dtype),
            quantiles: None,
            quantile_error: None,
        }
    }
}

/// Only the integers of 64 bits need more than a float64.
#[derive(Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Scalar {
    Integer(i128),
    Float(f64),
}

impl Totals {
    /// More batches may be added afterwards.
    pub fn summary(&self) -> Summary {
        let key = |number: usize| &self.fields[number].key;
        let name = |number| (name_of(key(number)), key(number).dtype.is_none(), key(number).dtype.map(DType::name));
        let by_name = sorted_positions(self.fields.len(), &|a, b| name(a).cmp(&name(b)));
        let has_inner_fields = |Key { section, path, .. }: &Key| {
            let prefix = if path.is_empty() { String::new() } else { format!("{path}.") };
            let next = by_name.partition_point(|other| name_of(key(*other)) <= (*section, &prefix));
            by_name.get(next).is_some_and(|next| key(*next).section == *section && key(*next).path.starts_with(&prefix))
        };
        let (mut fields, mut empty_sequences) = (Vec::new(), Vec::new());
        for mut numbers in by_name.chunk_by(|a, b| name_of(key(*a)) == name_of(key(*b))) {
            // The last of a path's fields may be the one with no dtype.
            let last = &self.fields[numbers[numbers.len() - 1]];
            if last.key.dtype.is_none() && last.key.section != Section::FEATURES {
                let is_unneeded = last.present == 0 && numbers.len() > 1;
                if let [typed, _] = numbers {
                    fields.push((*typed, with_empty_lists(&self.fields[*typed], last)));
                    continue;
                } else if is_unneeded || last.key.section.is_component() && has_inner_fields(&last.key) {
                    numbers = &numbers[..numbers.len() - 1];
                    empty_sequences.extend((last.present > 0).then_some(last));
                }
            }
            fields.extend(numbers.iter().map(|number| (*number, self.fields[*number].clone())));
        }
        // A list of no structs has each of their fields, with no values, as a struct of empty lists does.
        for (_, field) in fields.iter_mut().filter(|(_, field)| field.present > 0 && !empty_sequences.is_empty()) {
            let Key { section, path, .. } = field.key.clone();
            for end in path.match_indices('.').map(|(end, _)| end).chain([0]) {
                if let Ok(found) =
                    empty_sequences.binary_search_by(|each| name_of(&each.key).cmp(&(section, &path[..end])))
                {
                    *field = with_empty_lists(field, empty_sequences[found]);
                }
            }
        }
        let rank = |position: usize| {
            let FieldTotals { key, first, position, .. } = &fields[position].1;
            (key.section, key.section.is_component().then_some((first, position)))
        };
        let order = sorted_positions(fields.len(), &|a, b| rank(a).cmp(&rank(b)));
        let fields = order.into_iter().map(|position| describe(fields[position].0, &fields[position].1)).collect();
        Summary { count: self.count, fields, more_fields: self.has_more_fields }
    }
}

fn name_of(key: &Key) -> (Section, &str) {
    (key.section, &key.path)
}

/// A list with no values has no dtype. If its path has exactly one dtype elsewhere, it is counted there.
fn with_empty_lists(typed: &FieldTotals, empty: &FieldTotals) -> FieldTotals {
    let (mut field, mut empty) = (typed.clone(), empty.clone());
    if let (Some(full), Some(shape)) = (&typed.shape, &mut empty.shape) {
        shape.resize(full.len().max(shape.len()), Size::Unseen);
    }
    field.merge(&empty);
    (field.first, field.position) = (typed.first, typed.position);
    field
}

fn scalar(extreme: Option<Extreme>, dtype: Option<DType>) -> Option<Scalar> {
    Some(match extreme?.number(dtype?) {
        Number::Integer(integer) if dtype?.size() == 8 => Scalar::Integer(integer),
        number => Scalar::Float(number.to_f64()),
    })
}

fn describe(number: usize, field: &FieldTotals) -> FieldSummary {
    let FieldTotals { key: Key { path, dtype, .. }, lengths, numbers, .. } = field;
    let size = |size: &Size| if let Size::Fixed(size) = size { Some(*size as f64) } else { None };
    FieldSummary {
        number,
        path: path.clone(),
        dtype: *dtype,
        shape: field.shape.as_ref().map(|sizes| sizes.iter().map(size).collect()),
        present: field.present,
        min: scalar(numbers.extremes.min, *dtype),
        max: scalar(numbers.extremes.max, *dtype),
        mean: dtype.and_then(|dtype| numbers.mean(dtype)),
        std: dtype.and_then(|dtype| numbers.deviation(dtype)),
        nan: numbers.nan,
        min_length: lengths.min.map(|min| min.bits),
        min_length_index: lengths.min.map(|min| min.index),
        max_length: lengths.max.map(|max| max.bits),
        max_length_index: lengths.max.map(|max| max.index),
        min_index: numbers.extremes.min.map(|min| min.index),
        max_index: numbers.extremes.max.map(|max| max.index),
        content: (*dtype == Some(DType::STRING)).then(|| field.content_name()),
        quantiles: None,
        quantile_error: None,
        dimensions: None,
        too_many_dimensions: false,
    }
}
