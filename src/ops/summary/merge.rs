//! Merges the totals of a dataset's partitions into those that one pass over all of them gives.

use super::totals::{FieldTotals, Totals};

impl Totals {
    pub fn count(&self) -> u64 {
        self.count
    }

    /// A form that can be sent to another thread.
    pub fn to_text(&self) -> String {
        serde_json::to_string(self).expect("totals hold only strings, integers and lists")
    }
}

/// Takes the totals of the partitions in order.
///
/// A pass takes one element from each shard in turn, and reads a shard's partitions one after another. An element's slot
/// is the index that it would have if no shard ever ended, so slots are in the same order as indexes.
pub struct Merger {
    /// The number of partitions that each shard has left.
    shards: Vec<u32>,
    shard: usize,
    counts: Vec<u64>,
    merged: Totals,
}

impl Merger {
    /// `shards` is the number of partitions in each shard.
    pub fn new(shards: Vec<u32>) -> Self {
        Self { counts: vec![0; shards.len()], shards, shard: 0, merged: Totals::default() }
    }

    /// It fails past the limits on fields, because the order of the elements then decides which are described.
    pub fn add(&mut self, text: &str) -> Option<()> {
        let totals: Totals = serde_json::from_str(text).ok()?;
        while *self.shards.get(self.shard)? == 0 {
            self.shard += 1;
        }
        self.shards[self.shard] -= 1;
        let (merged, count, width) = (&mut self.merged, &mut self.counts[self.shard], self.shards.len() as u64);
        for mut field in totals.fields {
            field.indexes().for_each(|index| *index = (*count + *index) * width + self.shard as u64);
            match merged.number_of(&field.key) {
                Some(number) => merged.fields[number].merge(&field),
                None => _ = merged.insert(field),
            }
        }
        *count += totals.count;
        (!totals.has_more_fields && !merged.has_more_fields).then_some(())
    }

    pub fn finish(self) -> Totals {
        let Self { mut merged, counts, .. } = self;
        let width = counts.len() as u64;
        // An index takes a look at every shard, so it is found only for the slots that remain after merging.
        for slot in merged.fields.iter_mut().flat_map(FieldTotals::indexes) {
            let (turn, shard) = (*slot / width, *slot % width);
            *slot = (0..).zip(&counts).map(|(other, count)| (turn + u64::from(other < shard)).min(*count)).sum();
        }
        merged.count = counts.iter().sum();
        merged
    }
}
