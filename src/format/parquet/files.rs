//! Divides the rows of a table among Parquet files, in order.

use arrow_array::RecordBatch;
use arrow_schema::Schema;

use crate::error::Result;
use crate::format::Output;
use crate::format::arrow::Stream;

/// The entry of the schema's metadata that limits the rows of a row group. `crates/parquet` does not store it.
pub const ROW_GROUP_ROWS: &str = "tfdata:row-group-rows";

/// The number of rows up to the end of a shard, if `count` rows are shared equally.
pub fn end_of_equal_share(shard: usize, shards: u32, count: u64) -> u64 {
    (count * (shard as u64 + 1)).div_ceil(shards.into())
}

pub struct Files {
    schema: Schema,
    output: Output,
    paths: Vec<String>,
    stream: Stream,
    shard: usize,
    written: u64,
}

impl Files {
    /// There must be at least one path.
    pub fn new(schema: Schema, output: Output, paths: Vec<String>) -> Result<Self> {
        let stream = Stream::new(&schema, output.clone(), paths[0].clone())?;
        Ok(Self { schema, output, paths, stream, shard: 0, written: 0 })
    }

    /// `end_of` gives the number of rows up to the end of a file. The last file takes all that remain.
    pub async fn write(&mut self, batch: &RecordBatch, end_of: &dyn Fn(usize) -> u64) -> Result<()> {
        let mut start = 0;
        while start < batch.num_rows() {
            let room = if self.is_last() { u64::MAX } else { end_of(self.shard).saturating_sub(self.written) };
            match room.min((batch.num_rows() - start) as u64) as usize {
                0 => self.next_file().await?,
                rows => {
                    self.stream.write(&batch.slice(start, rows)).await?;
                    start += rows;
                    self.written += rows as u64;
                }
            }
        }
        Ok(())
    }

    /// Also writes the files that got no rows.
    pub async fn close(mut self) -> Result<()> {
        while !self.is_last() {
            self.next_file().await?;
        }
        self.stream.end().await
    }

    fn is_last(&self) -> bool {
        self.shard + 1 == self.paths.len()
    }

    async fn next_file(&mut self) -> Result<()> {
        self.shard += 1;
        let next = Stream::new(&self.schema, self.output.clone(), self.paths[self.shard].clone())?;
        std::mem::replace(&mut self.stream, next).end().await
    }
}
