//! Parquet. The engine writes each file as an Arrow stream, which the host passes through `crates/parquet`.

use arrow_array::RecordBatch;

use super::arrow::Stream;
use super::shard_path::{is_shard_path, shard_path};
use super::table::{Table, first_pass};
use super::{Format, Input, Setup, Sink, WriteOptions, Writer, Writing};
use crate::dataset::Dataset;
use crate::error;
use crate::error::Result;
use crate::source::Pending;

pub const PARQUET: Format = Format {
    name: "parquet",
    title: "Parquet",
    extensions: &["parquet", "pq"],
    reader: None,
    writer: Some(Writer {
        compressions: &["snappy", "none"],
        max_shards: 99_999,
        has_consecutive_shards: true,
        module: Some("parquet"),
        owns: |path| is_shard_path(path, "parquet"),
        input,
        ..Writer::new(create)
    }),
};

fn input(dataset: &Dataset, options: &WriteOptions) -> Result<Input> {
    if options.shards > Some(1) && dataset.source.properties().is_stream {
        let error = error!(InvalidArgument, "a stream cannot be counted first, so it cannot be divided by `shards`");
        return Err(error.with_advice("Write one file, or read a file").with_option("shards"));
    }
    first_pass::input(dataset, options)
}

fn create(setup: Setup) -> Result<Box<dyn Sink>> {
    let table = Table::new(&setup, "Parquet", true)?;
    let stream = open(&table, &setup, 0)?;
    Ok(Box::new(Shards { table, setup, stream, shard: 0, written: 0 }))
}

fn open(table: &Table, Setup { options, output, .. }: &Setup, shard: u32) -> Result<Stream> {
    Stream::new(table.schema(), output.clone(), shard_path(shard as usize, options.shards, "parquet"))
}

/// Gives each file an equal share of consecutive elements.
struct Shards {
    table: Table,
    setup: Setup,
    stream: Stream,
    shard: u32,
    written: u64,
}

impl Shards {
    /// The number of elements that the current file has room for. The last takes all that remain.
    async fn room(&self) -> Result<u64> {
        let Some(shards) = self.setup.options.shards.filter(|shards| self.shard + 1 < *shards) else {
            return Ok(u64::MAX);
        };
        let count = self.setup.dataset.count(&self.setup.pass).await?;
        Ok((count * u64::from(self.shard + 1)).div_ceil(shards.into()).saturating_sub(self.written))
    }

    async fn next_file(&mut self) -> Result<()> {
        self.shard += 1;
        std::mem::replace(&mut self.stream, open(&self.table, &self.setup, self.shard)?).end().await
    }
}

impl Sink for Shards {
    fn write<'a>(&'a mut self, batch: &'a RecordBatch) -> Writing<'a> {
        Box::pin(async {
            let (batch, mut start) = (self.table.fit(batch)?, 0);
            while start < batch.num_rows() {
                match self.room().await?.min((batch.num_rows() - start) as u64) as usize {
                    0 => self.next_file().await?,
                    rows => {
                        self.stream.write(&batch.slice(start, rows)).await?;
                        start += rows;
                        self.written += rows as u64;
                    }
                }
            }
            Ok(())
        })
    }

    fn close(mut self: Box<Self>) -> Pending<'static, ()> {
        Box::pin(async move {
            while Some(self.shard + 1) < self.setup.options.shards {
                self.next_file().await?;
            }
            self.stream.end().await
        })
    }
}
