//! Parquet. The engine writes each file as an Arrow stream, which the host passes through `crates/parquet`.

mod files;

use arrow_array::RecordBatch;
pub use files::{Files, ROW_GROUP_ROWS, end_of_equal_share};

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
    reader: Some(super::columnar::PARQUET_READER),
    writer: Some(Writer {
        compressions: &["snappy", "none"],
        max_shards: 99_999,
        keeps_annotations: true,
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
    let shards = setup.options.shards;
    let paths = (0..shards.unwrap_or(1) as usize).map(|shard| shard_path(shard, shards, "parquet")).collect();
    let files = Files::new(table.described_schema(&setup), setup.output.clone(), paths)?;
    Ok(Box::new(Parquet { table, setup, files }))
}

struct Parquet {
    table: Table,
    setup: Setup,
    files: Files,
}

impl Sink for Parquet {
    fn write<'a>(&'a mut self, batch: &'a RecordBatch) -> Writing<'a> {
        Box::pin(async {
            let Setup { options, dataset, pass, .. } = &self.setup;
            let shards = options.shards.unwrap_or(1);
            let count = if shards > 1 { dataset.count(pass).await? } else { 0 };
            Ok(self.files.write(&self.table.fit(batch)?, &|shard| end_of_equal_share(shard, shards, count)).await?)
        })
    }

    fn close(self: Box<Self>) -> Pending<'static, ()> {
        Box::pin(self.files.close())
    }
}
