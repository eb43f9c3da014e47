//! ArrayRecord files, which hold the same records as TFRecord files do, and so have the same sink.

use super::shard_path::{is_shard_path, shard_path};
use super::tfrecord::files::ShardFiles;
use super::tfrecord::{RECORD_FILES, sink};
use super::{Format, Setup, Sink, Writer};
use crate::container::array_record::writer::COMPRESSIONS;
use crate::error::Result;

const EXTENSION: &str = "array_record";

pub const ARRAY_RECORD: Format = Format {
    name: "array-record",
    title: "ArrayRecord",
    extensions: &[EXTENSION, "arrayrecord"],
    reader: None,
    writer: Some(Writer {
        compressions: COMPRESSIONS,
        owns: |path| is_shard_path(path, EXTENSION),
        create,
        ..RECORD_FILES
    }),
};

fn create(setup: Setup) -> Result<Box<dyn Sink>> {
    let shards = setup.options.shards;
    let files = ShardFiles::array_record(&setup, move |shard| shard_path(shard, shards, EXTENSION))?;
    sink::with_files(setup, files)
}
