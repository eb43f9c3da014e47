//! Datasets: what a folder or file is, and its elements as columns.

pub mod columns;
mod elements;
pub mod example;
mod index;
pub mod interpret;
pub mod open;
pub mod pass;
pub mod plan;
pub mod seek;

use std::cell::RefCell;

use index::FileIndex;
use plan::Plan;

/// An opened dataset, which any number of passes share.
pub struct Dataset {
    pub plan: Plan,
    /// What passes have learnt of each of the plan's files.
    indexes: Vec<RefCell<FileIndex>>,
    /// The readers that `get` used last, the latest at the end.
    parked: RefCell<Vec<elements::ElementReader>>,
}

impl Dataset {
    pub fn new(plan: Plan) -> Self {
        Self { indexes: plan.files.iter().map(|_| RefCell::default()).collect(), plan, parked: RefCell::default() }
    }

    /// Gives back the buffers and restart points that only make `get` faster.
    pub fn rest(&self) {
        self.parked.take();
        self.indexes.iter().for_each(|index| index.borrow_mut().forget_restarts());
    }
}
