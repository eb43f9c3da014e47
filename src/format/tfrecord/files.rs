//! The files of framed records that a TFRecord output, an ArrayRecord output and a saved dataset consist of.

use arrow_array::RecordBatch;

use crate::batch::{BatchExt, RowError, RowResult, Values};
use crate::codec::Compression;
use crate::container::array_record::writer::ChunkEncoder;
use crate::error::Result;
use crate::format::{Output, Setup};
use crate::protobuf::writer::Buffer;
use crate::write::shards::{ShardWriter, write_record};

pub const COMPRESSIONS: &[&str] = &["none", "gzip", "zlib", "snappy"];

pub struct ShardFiles {
    pub output: Output,
    /// The number of elements in the batches that have been flushed.
    pub count: u64,
    pub writer: ShardWriter,
    path: Box<dyn Fn(usize) -> String>,
    is_from_records: bool,
}

impl ShardFiles {
    pub fn new(setup: &Setup, path: impl Fn(usize) -> String + 'static) -> Self {
        let all = [Compression::Gzip, Compression::Zlib, Compression::Snappy];
        let compression = all.into_iter().find(|each| Some(each.name()) == setup.options.compression.as_deref());
        let shards = setup.options.shards.unwrap_or(1).max(1) as usize;
        Self {
            output: setup.output.clone(),
            count: 0,
            writer: ShardWriter::new(compression.unwrap_or(Compression::None), shards),
            path: Box::new(path),
            is_from_records: has_records(setup.dataset.source.describe().format),
        }
    }

    pub fn array_record(setup: &Setup, path: impl Fn(usize) -> String + 'static) -> Result<Self> {
        let encoder = ChunkEncoder::new(setup.options.compression.as_deref(), setup.output.host.codecs())?;
        let writer = ShardWriter::array_record(encoder, setup.options.shards.unwrap_or(1).max(1) as usize);
        Ok(Self { writer, ..Self::new(setup, path) })
    }

    /// Adds `rows` elements of one record each, whose bytes `record` writes.
    pub fn push_records(
        &mut self,
        rows: usize,
        mut record: impl FnMut(&mut Buffer, usize) -> Result<()>,
    ) -> RowResult<()> {
        (0..rows).try_for_each(|row| {
            self.writer.push_record(|out| record(out, row)).map_err(|error| RowError::new(row, error))
        })
    }

    pub async fn write_encoded(&mut self, rows: &Values) -> RowResult<()> {
        (0..rows.len()).try_for_each(|row| self.writer.push_encoded(rows.get(row)).map(drop))?;
        self.flush(rows.len(), Ok(())).await
    }

    /// Adds `rows` elements to TFRecord files, for each of which `element` writes the framed records.
    pub fn push(&mut self, rows: usize, element: &mut dyn FnMut(&mut Buffer, usize) -> Result<()>) -> RowResult<()> {
        (0..rows)
            .try_for_each(|row| self.writer.push(|out| element(out, row)).map_err(|error| RowError::new(row, error)))
    }

    /// Adds the elements to TFRecord files as they are stored.
    pub fn copy(&mut self, batch: &RecordBatch) -> RowResult<()> {
        let records = batch.records()?;
        self.push(batch.num_rows(), &mut |out, row| {
            records.range(row).try_for_each(|record| write_record(out, |out| out.raw(records.values.get(record))))
        })
    }

    /// Ends a batch of `rows` elements, given the outcome of adding them.
    pub async fn flush(&mut self, rows: usize, outcome: RowResult<()>) -> RowResult<()> {
        outcome.map_err(|RowError { row, error }| match row {
            // A writer's error has the element's index as its `record`, and not the number of a record that was read.
            Some(row) if self.is_from_records => error.in_element(self.count + row as u64).into(),
            _ => RowError { row, error },
        })?;
        self.count += rows as u64;
        for shard in 0..if self.writer.is_full() { self.writer.started() } else { 0 } {
            self.output.append(&(self.path)(shard), self.writer.take(shard, false)?).await;
        }
        Ok(())
    }

    /// Ends the shards that have elements, and makes sure that there are at least `least` files.
    pub async fn close(&mut self, least: usize) -> Result<()> {
        for shard in 0..self.writer.started().max(least) {
            self.output.end(&(self.path)(shard), self.writer.take(shard, true)?).await;
        }
        Ok(())
    }
}

/// Whether the elements of a source whose files have this format are stored as records that can be copied.
pub fn has_records(format: &str) -> bool {
    matches!(format, "tfrecord" | "array-record")
}
