//! Divides a pass among threads.
//!
//! A [`Division`] says what the partitions of a dataset are. That follows from the input alone, so that no boundary in
//! an output depends on the number of threads. [`Tasks`] has the host run one [`Task`] for each partition, and gives
//! their [`Reply`]s in order. On the other side, [`worker`] runs a task on its own copy of the dataset. [`totals`] has
//! the passes that give one result, and [`Division::batches`] gives the elements themselves.
//!
//! Threads only ever do work that has nothing to report. At the first error, damage or warning they are given up, and
//! an ordinary pass takes over. So what is reported, and in which order, cannot depend on them either.

mod message;
mod tasks;
pub mod totals;
pub mod worker;

use std::rc::Rc;

use futures_lite::StreamExt;
pub use message::{Encoding, Reply, Work};
use serde::{Deserialize, Serialize};
pub use tasks::Tasks;

use crate::batch;
use crate::dataset::{Batches, Dataset, Partitioning, Pass, generate};

/// A thread can keep only so much output while it waits for its turn, so a larger file would leave the others idle.
const MAX_OWN_BYTES: u64 = 48 << 20;

/// Starting a thread takes about a tenth of a second. One thread needs several times that for an input of this size,
/// if it compresses it again, if it decodes it, if it only decompresses it, and if it does none of these.
const COMPRESSED_BYTES: u64 = 3 << 20;
const DECODED_BYTES: u64 = 6 << 20;
const DECOMPRESSED_BYTES: u64 = 24 << 20;
const COPIED_BYTES: u64 = 512 << 20;
/// A worker opens every file even if it reads none, which a folder of many small pictures would not repay.
const OPENING_BYTES: u64 = 1 << 20;

/// Which of a dataset's batches are wanted.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reading {
    Stored { validates: bool, keeps_unreadable: bool },
    Elements,
    ElementsAndStored,
}

impl Reading {
    fn batches(self, dataset: &Rc<Dataset>, pass: &Pass) -> Batches {
        match self {
            Self::Stored { validates, keeps_unreadable } => {
                dataset.stored(Pass { validates, keeps_unreadable, ..pass.clone() })
            }
            Self::Elements => dataset.read(pass.clone(), None),
            Self::ElementsAndStored => dataset.read_with_stored(pass.clone()),
        }
    }
}

/// How a worker gets its partition.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
enum Supply {
    /// It reads one of the source's partitions itself.
    Own,
    /// It is sent stored batches, which it filters and decodes.
    Stored,
    /// It is sent the batches that the reading gives.
    Finished,
}

#[derive(Clone)]
pub struct Division {
    dataset: Rc<Dataset>,
    reading: Reading,
    supply: Supply,
    /// Whether the dataset is the one that the job's dataset was split from.
    is_whole: bool,
}

impl Division {
    /// For work whose result is as large as the elements, and is in their order.
    pub fn new(dataset: &Rc<Dataset>, reading: Reading) -> Self {
        let fits =
            |own: &Partitioning| own.shards.len() == 1 && own.largest_bytes.is_some_and(|bytes| bytes <= MAX_OWN_BYTES);
        Self::with_own(dataset, reading, &fits)
    }

    /// `suits` says whether the work can be done on the source's own partitions.
    fn with_own(dataset: &Rc<Dataset>, reading: Reading, suits: &dyn Fn(&Partitioning) -> bool) -> Self {
        let (partitioning, properties) = (dataset.source.partitioning(), dataset.source.properties());
        let has_own = partitioning.shards.iter().sum::<u32>() > 1 && !dataset.unfiltered().is_selection();
        // Only a count of all the elements can be compared with the metadata.
        let is_checked = partitioning.total.is_none() || !dataset.is_selection();
        // Where damage is skipped, finding the records takes decoding them anyway.
        let is_portable = partitioning.has_portable_records && !properties.skips_damage;
        let supply = match reading {
            _ if properties.is_stream => Supply::Finished,
            _ if has_own && is_checked && suits(&partitioning) => Supply::Own,
            Reading::Stored { .. } if !dataset.is_filtered() => Supply::Finished,
            _ if is_portable => Supply::Stored,
            _ => Supply::Finished,
        };
        Self { dataset: dataset.clone(), reading, supply, is_whole: false }
    }

    /// One thread's pass. Its batches are those that the partitions give.
    pub fn undivided(&self, pass: &Pass) -> Batches {
        match (self.reading, self.supply) {
            (Reading::Elements, Supply::Stored) => self.dataset.read_with_stored(pass.clone()),
            (reading, _) => reading.batches(&self.dataset, pass),
        }
    }

    /// The same batches, which other threads make if they can.
    pub fn batches(&self, pass: &Pass) -> Batches {
        let (division, pass) = (self.clone(), pass.clone());
        generate(async move |output| {
            let mut given = 0;
            if division.supply != Supply::Finished
                && let Some(mut tasks) = Tasks::start(&division, &pass, Work::Batches).await
            {
                while let Some((_, Some(batch))) = tasks.next().await {
                    given += batch.num_rows();
                    output.emit(batch).await;
                }
                if tasks.finish().await.is_some() {
                    return Ok(());
                }
            }
            let mut batches = division.undivided(&pass);
            while let Some(batch) = batches.try_next().await? {
                match given.checked_sub(batch.num_rows()) {
                    Some(left) => given = left,
                    None => output.emit(batch::slice(&batch, std::mem::take(&mut given)..batch.num_rows())?).await,
                }
            }
            Ok(())
        })
    }

    /// The size from which an input is worth starting threads for.
    fn least_bytes(&self, work: &Work) -> u64 {
        let decodes = match work {
            Work::Count { verifies } => *verifies,
            Work::Batches => !matches!(self.reading, Reading::Stored { .. }),
            Work::Encode(encoding) => !encoding.is_cheap,
            _ => true,
        };
        let description = self.dataset.source.describe();
        match description.compression {
            _ if matches!(work, Work::Encode(encoding) if encoding.compresses()) => COMPRESSED_BYTES,
            _ if self.supply == Supply::Finished => DECODED_BYTES + OPENING_BYTES * description.files.len() as u64,
            _ if decodes || self.dataset.is_filtered() => DECODED_BYTES,
            "none" => COPIED_BYTES,
            _ => DECOMPRESSED_BYTES,
        }
    }
}
