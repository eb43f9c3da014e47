//! TFRecord files of `Example`s, `SequenceExample`s or plain bytes. `read` reads them, and this is their sink.

pub(super) mod files;
pub(super) mod sink;

use super::shard_path::is_shard_path;
use super::{Format, Writer};

pub const TFRECORD: Format = Format {
    name: "tfrecord",
    title: "TFRecord",
    extensions: &["tfrecord", "tfrecords", "tfrec", "record", "records"],
    reader: None,
    writer: Some(Writer { owns: |path| is_shard_path(path, "tfrecord"), ..RECORD_FILES }),
};

/// What the formats share whose files hold one record for each element.
pub(super) const RECORD_FILES: Writer = Writer {
    compressions: files::COMPRESSIONS,
    // A shard's name has five digits for the number of shards.
    max_shards: 99_999,
    options: &["records", "features", "featureLists", "roundFloats", "flatten"],
    input: sink::input,
    ..Writer::new(sink::create)
};
