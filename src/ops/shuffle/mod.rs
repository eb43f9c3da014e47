//! A uniform shuffle: each element gets a random key, and the elements are sorted by their keys. What does not fit in
//! memory is sorted through a temporary file, which gives the same order.

mod spill;

use std::rc::Rc;

use arrow_array::cast::AsArray;
use arrow_array::types::Float64Type;
use arrow_array::{Float64Array, RecordBatch};
use futures_lite::StreamExt;
use spill::SpillFile;

use super::filter::stored_columns;
use super::random::{Purpose, Sequence};
use crate::batch::{self, BatchExt, Column, DEFAULT_BYTES, DEFAULT_ROWS, Gather, Leaf};
use crate::dataset::{Dataset, Emitter, Needs, Pass, forward, generate};
use crate::error;
use crate::error::Result;
use crate::tensor::DType;

/// The rows that are held in memory at a time, if the host has temporary files and if it has none.
const BUFFER_BYTES: usize = 48 << 20;
const MAX_BYTES_IN_MEMORY: usize = 1 << 30;
/// Copying rows costs time for each batch that they could come from, so small batches are joined up to this size.
const BLOCK_BYTES: usize = 8 << 20;
/// The memory that sorting takes for each element.
const SORTING_BYTES: usize = 24;
const KEY: &str = "key";

pub fn shuffle(parent: &Rc<Dataset>, seed: i64) -> Dataset {
    parent.select(move |parent, pass| generate(async move |output| run(&parent, &pass, seed, &output).await))
}

async fn run(parent: &Dataset, pass: &Pass, seed: i64, output: &Emitter) -> Result<()> {
    let mut batches = parent.stored(Pass { reorders: true, ..pass.clone() });
    if pass.needs == Needs::Count {
        return forward(batches, output).await;
    }
    let (sequence, mut position) = (Sequence::new(seed, Purpose::Shuffle), 0);
    let (mut buffer, mut file) = (Unsorted::default(), SpillFile::new(&pass.host));
    while let Some(batch) = batches.try_next().await? {
        let positions = position..position + batch.num_rows() as u64;
        position = positions.end;
        let keys = Float64Array::from_iter_values(positions.map(|position| sequence.at(position)));
        let keys = Column::new(Leaf::from(DType::FLOAT64).field().with_name(KEY), std::sync::Arc::new(keys));
        buffer.push(stored_columns(&batch, pass.needs)?.with(keys)?)?;
        if buffer.bytes > BUFFER_BYTES && pass.host.has_temporary_files() {
            file.append(std::mem::take(&mut buffer).sort()?).await?;
        } else if buffer.bytes > MAX_BYTES_IN_MEMORY {
            let error = error!(Limit, "a browser can shuffle at most 1 GiB of uncompressed records");
            return Err(error.with_advice("Shuffle a slice of it, or use Node or the tfdata command"));
        }
    }
    if file.is_empty() {
        return buffer.sort()?.emit(pass, output).await;
    }
    file.append(buffer.sort()?).await?;
    while let Some(part) = file.next_part(BUFFER_BYTES).await? {
        part.sort()?.emit(pass, output).await?;
    }
    Ok(())
}

/// Batches that have the [`KEY`] column.
#[derive(Default)]
struct Unsorted {
    blocks: Vec<RecordBatch>,
    recent: Vec<RecordBatch>,
    recent_bytes: usize,
    bytes: usize,
}

/// The rows of some blocks, as their keys, blocks and row numbers in the order of the keys.
struct Sorted {
    blocks: Gather,
    rows: Vec<(f64, u32, u32)>,
    bytes: usize,
}

impl Unsorted {
    fn push(&mut self, batch: RecordBatch) -> Result<()> {
        let bytes = batch
            .columns()
            .iter()
            .map(|column| column.to_data().get_slice_memory_size())
            .sum::<std::result::Result<usize, _>>()?;
        self.bytes += bytes + batch.num_rows() * SORTING_BYTES;
        if self.recent_bytes + bytes > BLOCK_BYTES {
            self.end_block()?;
        }
        self.recent_bytes += bytes;
        self.recent.push(batch);
        Ok(())
    }

    fn end_block(&mut self) -> Result<()> {
        if !self.recent.is_empty() {
            self.blocks.push(batch::concat(&std::mem::take(&mut self.recent))?);
        }
        self.recent_bytes = 0;
        Ok(())
    }

    /// Elements with equal keys keep their order.
    fn sort(mut self) -> Result<Sorted> {
        self.end_block()?;
        if !batch::have_one_schema(&self.blocks) {
            self.blocks = vec![batch::concat(&self.blocks)?];
        }
        let mut rows = Vec::new();
        rows.try_reserve_exact(self.blocks.iter().map(RecordBatch::num_rows).sum())?;
        for (block, batch) in self.blocks.iter().enumerate() {
            let keys = batch[KEY].as_primitive::<Float64Type>().values().iter().enumerate();
            rows.extend(keys.map(|(row, key)| (*key, block as u32, row as u32)));
        }
        rows.sort_unstable_by_key(|(key, block, row)| (key.to_bits(), *block, *row));
        Ok(Sorted { blocks: Gather::new(&self.blocks), rows, bytes: self.bytes })
    }
}

impl Sorted {
    fn take(&self, rows: &[(f64, u32, u32)]) -> Result<RecordBatch> {
        self.blocks
            .take(rows.len(), rows.iter().map(|(_, block, row)| (*block as usize, *row as usize..*row as usize + 1)))
    }

    async fn emit(self, pass: &Pass, output: &Emitter) -> Result<()> {
        let row_bytes = self.bytes.checked_div(self.rows.len()).unwrap_or(1);
        for rows in self.rows.chunks((DEFAULT_BYTES / row_bytes).clamp(1, DEFAULT_ROWS)) {
            pass.host.pause().await;
            output.emit(self.take(rows)?.without(KEY)?).await;
        }
        Ok(())
    }
}
