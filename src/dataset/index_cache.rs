//! Random access to a selection, by the indexes that its elements have in their source.

use std::cell::{Cell, RefCell};

use futures_lite::StreamExt;

use super::{Batches, Needs, Pass};
use crate::batch::BatchExt;
use crate::error::Result;

#[derive(Default)]
pub struct IndexCache {
    indexes: RefCell<Vec<u64>>,
    /// The number of elements that the last pass read from the source, or `u64::MAX` if it reached the end.
    searched: Cell<u64>,
}

impl IndexCache {
    /// Each pass starts at the beginning, and goes at least twice as far as the last, so that all take linear time.
    pub async fn get(&self, position: u64, pass: &Pass, stored: impl FnOnce(Pass) -> Batches) -> Result<Option<u64>> {
        if position >= self.indexes.borrow().len() as u64 && self.searched.get() < u64::MAX {
            let (mut batches, mut indexes, mut searched) =
                (stored(pass.needing(Needs::Locations)), Vec::new(), u64::MAX);
            while let Some(batch) = batches.try_next().await? {
                indexes.try_reserve(batch.num_rows())?;
                indexes.extend((0..batch.num_rows()).filter_map(|row| Some(batch.location(row)?.index)));
                if indexes.len() as u64 > position && pass.host.progress() >= self.searched.get().saturating_mul(2) {
                    searched = pass.host.progress();
                    break;
                }
            }
            if indexes.len() >= self.indexes.borrow().len() {
                self.indexes.replace(indexes);
                self.searched.set(searched);
            }
        }
        Ok(usize::try_from(position).ok().and_then(|position| self.indexes.borrow().get(position).copied()))
    }
}
