//! Ranks the message types that some bytes may have.
//!
//! Many types have the same field numbers and wire types, so parsing alone cannot tell them apart. The values
//! decide: a real name is readable, a real enum value has a name, and real compressed data decompresses.

use std::cmp::Reverse;
use std::ops::Range;

use super::descriptor::{Kind, type_at};
use super::scan::{Occurrence, Value, Visitor, scan};
use super::{Schema, StructuredValue, TYPES, TensorProto, decode};
use crate::codec::snappy::decompress_block;
use crate::error;
use crate::error::{Reason, Result};
use crate::protobuf::reader::Fields;
use crate::tables::DTYPES;

/// The most fields that one guess reads, over all the types that it tries. This bounds its time.
const MAX_VISITED_FIELDS: usize = 50_000_000;

/// The start of a snappy block is enough to tell it from other bytes.
const SNAPPY_SAMPLE_BYTES: usize = 64 << 10;
/// No snappy block expands more than this: its densest instruction makes 64 bytes from 3.
const MAX_SNAPPY_RATIO: u64 = 22;

/// The types that TensorFlow stores or sends on their own, most common first. This order decides when all else ties.
const COMMON_TYPES: [&str; 10] = [
    "tensorflow.Example",
    "tensorflow.SequenceExample",
    "tensorflow.TensorProto",
    "tensorflow.StructuredValue",
    "tensorflow.TensorSpecProto",
    "tensorflow.data.CompressedElement",
    "tensorflow.data.experimental.SnapshotMetadataRecord",
    "tensorflow.data.experimental.DistributedSnapshotMetadata",
    "tensorflow.TensorShapeProto",
    "tensorflow.Event",
];

pub struct Guess {
    pub index: usize,
    pub unknown_bytes: usize,
}

/// How well a type explains the bytes. The fields are compared in this order, and the lower score is the better.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Score {
    unknown_bytes: usize,
    implausible_values: usize,
    nested_messages: Reverse<usize>,
    plausible_values: Reverse<usize>,
    rarity: usize,
}

struct Scorer {
    score: Score,
    visited_fields: usize,
}

/// Returns those of the `candidates`, which are indexes of types, as which `bytes` parse, best first.
pub fn guess_types(bytes: &[u8], candidates: Range<usize>) -> Result<Vec<Guess>> {
    let mut ranking: Vec<(Score, usize)> = Vec::new();
    let mut scorer = Scorer { score: Score::default(), visited_fields: 0 };
    for index in candidates {
        let candidate = type_at(index);
        let rarity = COMMON_TYPES.iter().position(|name| *name == candidate.name).unwrap_or(COMMON_TYPES.len());
        scorer.score = Score { rarity, ..Score::default() };
        if scan(candidate, bytes, &mut scorer as &mut dyn Visitor).is_ok() {
            if index == TensorProto::INDEX && decode(bytes).is_ok_and(|tensor| has_wrong_content_size(&tensor)) {
                scorer.score.implausible_values += 1;
            }
            let rank = ranking.partition_point(|(other, _)| *other <= scorer.score);
            ranking.insert(rank, (scorer.score, index));
        }
        scorer.check_limit()?;
    }
    Ok(ranking.iter().map(|&(score, index)| Guess { index, unknown_bytes: score.unknown_bytes }).collect())
}

impl Scorer {
    fn check_limit(&self) -> Result<()> {
        if self.visited_fields > MAX_VISITED_FIELDS {
            let error = error!(Limit, "the message has too many fields for its type to be guessed");
            return Err(error.with_reason(Reason::MessageLimit));
        }
        Ok(())
    }

    /// Returns whether a value is plausible for its field, or `None` if any value would be.
    fn is_plausible(&mut self, Occurrence { type_name, field, value, is_first, .. }: &Occurrence) -> Option<bool> {
        let field = (*field)?;
        match (*value, field.name) {
            // Parsers accept a singular field twice, but no encoder writes it so.
            _ if !is_first && !field.is_repeated => Some(false),
            (Value::String("") | Value::Bytes([]), _) => None,
            (Value::String(text), _) => Some(!text.contains(char::is_control)),
            (Value::Bytes(_), _) if matches!(field.kind, Kind::StringOrBytes) => Some(false),
            (Value::Enum { is_named, .. }, _) => Some(is_named),
            (Value::Bytes(data), "data") if *type_name == "tensorflow.data.CompressedElement" => Some(is_snappy(data)),
            (Value::Bytes(spec), "elementSpec") => Some(self.is_structured_value(spec)),
            _ => None,
        }
    }

    fn is_structured_value(&mut self, bytes: &[u8]) -> bool {
        let outer = std::mem::take(&mut self.score);
        let parses = scan(&TYPES[StructuredValue::INDEX], bytes, self as &mut dyn Visitor).is_ok();
        std::mem::replace(&mut self.score, outer).unknown_bytes == 0 && parses
    }
}

impl Visitor for Scorer {
    fn visit(&mut self, occurrence: &Occurrence) -> Result<()> {
        match occurrence.value {
            Value::Unknown(bytes) => self.score.unknown_bytes += bytes.len(),
            Value::Message(_) => self.score.nested_messages.0 += 1,
            _ => {}
        }
        match self.is_plausible(occurrence) {
            Some(true) => self.score.plausible_values.0 += 1,
            Some(false) => self.score.implausible_values += 1,
            None => {}
        }
        self.visited_fields += 1;
        self.check_limit()
    }
}

fn has_wrong_content_size(tensor: &TensorProto) -> bool {
    let Some((_, value_bytes, ..)) = DTYPES.get((tensor.dtype as usize).wrapping_sub(1)) else { return false };
    let dims = tensor.tensor_shape.iter().flat_map(|shape| &shape.dim);
    let count = dims.fold(1, |count: u64, dim| count.saturating_mul(dim.size as u64));
    // The size of a string is 0 here, and writers put strings in `string_val`.
    !tensor.tensor_content.is_empty()
        && tensor.tensor_content.len() as u64 != count.saturating_mul((*value_bytes).into())
}

fn is_snappy(block: &[u8]) -> bool {
    let Ok(length) = Fields(block).varint() else { return false };
    if length > block.len() as u64 * MAX_SNAPPY_RATIO {
        return false;
    }
    let mut sample = vec![0; length.min(SNAPPY_SAMPLE_BYTES as u64) as usize];
    let (filled, is_whole_block) = decompress_block(block, &mut sample);
    filled == sample.len() && is_whole_block == (filled as u64 == length)
}
