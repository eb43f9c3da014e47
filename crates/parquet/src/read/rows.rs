//! Divides a decoded batch, which may be of any size, into batches of the size that suits the engine.

use arrow_array::RecordBatch;
use tfdata_columnar::{Code, Failure, Node, Task};

use super::Result;
use super::encode::Encoder;

/// A batch may have this many bytes, or more if it has so many columns that each would get only a few.
const BATCH_BYTES: u64 = 1 << 20;
const BYTES_PER_COLUMN: u64 = 4 << 10;

pub struct Rows {
    /// The rows that have not been taken yet.
    batch: Option<RecordBatch>,
    /// How many rows are expected to fit in one batch.
    step: usize,
    max_rows: usize,
    max_bytes: u64,
    row_limit: u64,
}

impl Rows {
    pub fn new(task: &Task, columns: &[Node]) -> Self {
        // No row of a batch that keeps within the limit for one row can exceed it.
        let max_bytes = BATCH_BYTES.max(columns.len() as u64 * BYTES_PER_COLUMN).min(task.row_limit);
        Self { batch: None, step: task.batch_rows, max_rows: task.batch_rows, max_bytes, row_limit: task.row_limit }
    }

    pub fn is_empty(&self) -> bool {
        self.batch.is_none()
    }

    pub fn clear(&mut self) {
        self.batch = None;
    }

    pub fn set(&mut self, batch: RecordBatch) {
        self.batch = Some(batch).filter(|batch| batch.num_rows() > 0);
    }

    pub fn take(&mut self, columns: &[Node]) -> Result<Option<Vec<u8>>> {
        let Some(batch) = self.batch.take() else { return Ok(None) };
        loop {
            let rows = self.step.min(batch.num_rows());
            let room = if rows == 1 { self.row_limit } else { self.max_bytes };
            match Encoder::encode(&batch, rows, columns, room) {
                Ok(buffers) => {
                    if (buffers.len() as u64) < self.max_bytes / 4 && rows == self.step {
                        self.step = self.max_rows.min(2 * self.step);
                    }
                    self.set(batch.slice(rows, batch.num_rows() - rows));
                    return Ok(Some(buffers));
                }
                // The rows before one that fails are still delivered.
                Err(_) if rows > 1 => self.step = rows / 2,
                Err(failure) if failure.code == Code::RowLimit => {
                    let cause = format!("the element would take more than the limit of {} bytes", self.row_limit);
                    return Err(Failure { cause, ..failure });
                }
                Err(failure) => return Err(failure),
            }
        }
    }
}
