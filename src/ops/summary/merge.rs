//! Merges the totals of a dataset's partitions into those that one pass over all of them gives.

use super::totals::{FieldTotals, Totals};
use crate::error;
use crate::error::Result;

impl Totals {
    /// A form that can be sent to another thread.
    pub fn to_text(&self) -> String {
        serde_json::to_string(self).expect("totals hold only strings, integers and lists")
    }
}

/// `partitions` gives the text of each one's totals, in order, and `shards` is the number of partitions in each shard.
///
/// There is no result past the limits on fields, because the order of the elements then decides which are described.
pub fn merge(shards: &[u32], partitions: &mut dyn Iterator<Item = String>) -> Result<Option<Totals>> {
    // A pass takes one element from each shard in turn, and reads a shard's partitions one after another. An element's
    // slot is the index that it would have if no shard ever ended, so slots are in the same order as indexes.
    let (mut merged, mut counts, width) = (Totals::default(), vec![0; shards.len()], shards.len() as u64);
    for ((shard, count), partition_count) in (0..).zip(&mut counts).zip(shards) {
        for text in partitions.take(*partition_count as usize) {
            let totals: Totals = serde_json::from_str(&text)
                .map_err(|_| error!(InvalidArgument, "a partial summary is not one that `partialSummary` returned"))?;
            for mut field in totals.fields {
                field.indexes().for_each(|index| *index = (*count + *index) * width + shard);
                match merged.number_of(&field.key) {
                    Some(number) => merged.fields[number].merge(&field),
                    None => _ = merged.insert(field),
                }
            }
            if totals.has_more_fields || merged.has_more_fields {
                return Ok(None);
            }
            *count += totals.count;
        }
    }
    // An index takes a look at every shard, so it is found only for the slots that remain after merging.
    for slot in merged.fields.iter_mut().flat_map(FieldTotals::indexes) {
        let (turn, shard) = (*slot / width, *slot % width);
        *slot = (0..).zip(&counts).map(|(other, count)| (turn + u64::from(other < shard)).min(*count)).sum();
    }
    merged.count = counts.iter().sum();
    Ok(Some(merged))
}
