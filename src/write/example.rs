//! Encodes elements as `Example`s or `SequenceExample`s, with their features sorted by name, or as plain bytes.
//!
//! [`Records`] converts all the columns of a batch first, so that writing a row needs no look-up and cannot be refused.

use arrow_buffer::NullBuffer;
use serde::{Deserialize, Serialize};

use super::feature::has_row;
use super::feature_map::{FeatureOptions, Map};
use super::{describe, earliest, is_dict};
use crate::batch::field::ITEM;
use crate::batch::{Column, FieldExt, Role, RowError, RowResult, Values, View};
use crate::dataset::paths::HAS_PARTS;
use crate::decode::PARTS;
use crate::error;
use crate::error::Result;
use crate::protobuf::writer::Buffer;
use crate::tensor::DType;

/// The values of the option `records`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Bytes,
    Example,
    SequenceExample,
}

impl Kind {
    pub fn from_name(name: &str) -> Self {
        match name {
            "example" => Self::Example,
            "sequence-example" => Self::SequenceExample,
            _ => Self::Bytes,
        }
    }

    /// What the first row is.
    pub fn of(elements: &View) -> Self {
        let Some(first) = elements.value(0) else { return Self::Example };
        let keys = || first.children().iter().filter(|key| key.is_valid(0));
        let is_part = |key: &View| PARTS.contains(&key.name()) && key.value(0).is_some_and(is_dict);
        match first.tensors() {
            Some(tensors) if tensors.dtype() == DType::STRING && tensors.rank() == 0 => Self::Bytes,
            _ if first.role == Some(Role::SequenceExample) => Self::SequenceExample,
            _ if keys().next().is_some() && keys().all(is_part) => Self::SequenceExample,
            _ => Self::Example,
        }
    }
}

/// Makes exploded `SequenceExample`s into such again: whatever is no longer a list of steps joins the context.
pub fn with_items_in_context(elements: Column) -> Result<Column> {
    if elements.field.entry(HAS_PARTS).is_none() {
        return Ok(elements);
    }
    let mut parts = [Vec::new(), Vec::new()];
    for child in elements.children() {
        let has_lists = child.name() == PARTS[1] && child.field.entry(ITEM).is_none();
        for feature in if PARTS.contains(&child.name()) { child.children() } else { vec![child] } {
            parts[usize::from(has_lists && feature.field.entry(ITEM).is_none())].push(feature);
        }
    }
    let part =
        |(features, name)| Ok(Column::structure(Some(Role::Features), features, elements.len(), None)?.named(name));
    let parts = parts.into_iter().zip(PARTS).map(part).collect::<Result<_>>()?;
    Column::structure(Some(Role::SequenceExample), parts, elements.len(), None)
}

/// The records of one batch: for each type of element, its rows and their content.
pub struct Records(Vec<(Option<NullBuffer>, Content)>);

enum Content {
    Bytes(Values),
    Maps(Vec<Map>),
}

impl Records {
    pub fn new(elements: &View, kind: Kind, options: &FeatureOptions) -> RowResult<Self> {
        let refusal = |row, found: &str| {
            let error = match kind {
                Kind::Bytes => error!(InvalidArgument, "is {found}, but the records of this file are single strings"),
                _ => error!(InvalidArgument, "is {found}, but an Example needs a name for each feature"),
            };
            RowError::new(row, error.with_advice("Convert to saved-dataset or jsonl"))
        };
        let mut errors: Vec<_> = (0..elements.len())
            .find(|row| elements.value(*row).is_none())
            .map(|row| refusal(row, "None"))
            .into_iter()
            .collect();
        let mut contents = Vec::new();
        for view in elements.alternatives() {
            let Some(first_row) = view.valid_rows().next() else { continue };
            let strings = view.tensors().filter(|tensors| tensors.dtype() == DType::STRING && tensors.rank() == 0);
            let content = match (kind, strings) {
                (Kind::Bytes, Some(strings)) => Ok(Content::Bytes(strings.values.clone())),
                _ if kind == Kind::Bytes || !is_dict(view) => Err(refusal(first_row, describe(view))),
                _ => Map::all(view, kind == Kind::SequenceExample, options, &|_, _| true).map(Content::Maps),
            };
            match content {
                Ok(content) => contents.push((view.nulls.clone(), content)),
                Err(error) => errors.push(error),
            }
        }
        earliest(errors).map(|()| Self(contents))
    }

    /// A `SequenceExample` always gets its `feature_lists`, because only that field distinguishes it from an `Example`.
    pub fn write(&self, out: &mut Buffer, row: usize) -> Result<()> {
        match self.0.iter().find(|(rows, _)| has_row(rows, row)) {
            Some((_, Content::Bytes(strings))) => out.raw(strings.get(row)),
            Some((_, Content::Maps(maps))) => (1..).zip(maps).try_for_each(|(field, map)| map.write(out, field, row)),
            None => Ok(()),
        }
    }
}
