//! Encodes `Example` and `SequenceExample` records, with their features sorted by name.
//!
//! The input holds entries in any order, so that a chunk may arrive row by row or column by column. An entry is its row
//! number and the span of its name, followed by either 0 and a feature, or 1, a count and that many features (a feature
//! list). A feature is 0 if it has no kind, or else 1 and its items.

use std::ops::Range;

use super::value_reader::{ItemsView, ValueReader};
use crate::error::Result;
use crate::protobuf::writer::Buffer;
use crate::tensor::DType;

/// `None` is a feature with no kind.
type Feature<'a> = Option<ItemsView<'a>>;

struct Entry<'a> {
    is_list: bool,
    name: &'a [u8],
    /// The entry's range in `Rows::features`.
    features: Range<usize>,
}

pub struct Rows<'a> {
    rows: Vec<Vec<Entry<'a>>>,
    features: Vec<Feature<'a>>,
}

impl<'a> Rows<'a> {
    pub fn read(values: &mut ValueReader<'a>, count: usize) -> Result<Self> {
        let mut rows: Vec<Vec<Entry>> = (0..count).map(|_| Vec::new()).collect();
        let mut features = Vec::new();
        while !values.is_at_end() {
            let (row, name, is_list) = (values.word(), values.span(), values.word() == 1);
            let first = features.len();
            for _ in 0..if is_list { values.word() } else { 1 } {
                features.try_reserve(1)?;
                features.push(if values.word() == 1 { Some(values.items()?) } else { None });
            }
            rows[row as usize].push(Entry { is_list, name, features: first..features.len() });
        }
        for row in &mut rows {
            row.sort_unstable_by_key(|entry| (entry.is_list, entry.name));
        }
        Ok(Self { rows, features })
    }

    /// A `SequenceExample` always gets its `feature_lists`, because only that field distinguishes it from an `Example`.
    pub(super) fn write_record(&self, out: &mut Buffer, row: usize, is_sequence: bool) -> Result<()> {
        let entries = &self.rows[row];
        let (context, lists) = entries.split_at(entries.partition_point(|entry| !entry.is_list));
        self.write_map(out, 1, context)?;
        if is_sequence { self.write_map(out, 2, lists) } else { Ok(()) }
    }

    fn write_map(&self, out: &mut Buffer, field: u8, entries: &[Entry]) -> Result<()> {
        let features_of = |entry: &Entry| &self.features[entry.features.clone()];
        let estimate = entries.iter().map(|entry| entry.name.len() + payload_bytes(features_of(entry))).sum();
        out.nested(field, estimate, |map| {
            entries.iter().try_for_each(|entry| {
                let features = features_of(entry);
                let estimate = payload_bytes(features);
                map.nested(1, estimate, |pair| {
                    pair.bytes(1, entry.name)?;
                    if !entry.is_list {
                        return write_feature(pair, 2, features[0]);
                    }
                    pair.nested(2, estimate, |list| features.iter().try_for_each(|step| write_feature(list, 1, *step)))
                })
            })
        })
    }
}

fn payload_bytes(features: &[Feature]) -> usize {
    features.iter().flatten().map(|items| items.bytes.len()).sum()
}

fn write_feature(out: &mut Buffer, field: u8, feature: Feature) -> Result<()> {
    let Some(items) = feature else { return out.bytes(field, &[]) };
    let estimate = items.bytes.len();
    let kind = match items.dtype {
        DType::STRING => 1,
        DType::FLOAT32 => 2,
        _ => 3,
    };
    out.nested(field, estimate, |feature| feature.nested(kind, estimate, |list| write_values(list, items)))
}

fn write_values(list: &mut Buffer, items: ItemsView) -> Result<()> {
    match items.dtype {
        DType::STRING => items.strings().try_for_each(|string| list.bytes(1, string)),
        _ if items.bytes.is_empty() => Ok(()),
        DType::FLOAT32 => list.bytes(1, items.bytes),
        _ => list.nested(1, items.bytes.len() / 4, |packed| {
            let (integers, _) = items.bytes.as_chunks();
            packed.reserve(10 * integers.len())?;
            integers.iter().for_each(|integer| packed.varint(u64::from_le_bytes(*integer)));
            Ok(())
        }),
    }
}
