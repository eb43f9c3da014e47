//! TFRecord files of `Example`s, `SequenceExample`s or plain bytes. `read` reads them, and this is their sink.

pub(super) mod files;
mod sink;

use super::{Format, Writer};

pub const TFRECORD: Format = Format {
    name: "tfrecord",
    title: "TFRecord",
    extensions: &["tfrecord", "tfrecords", "tfrec", "record", "records"],
    reader: None,
    writer: Some(Writer {
        compressions: files::COMPRESSIONS,
        // A shard's name has five digits for the number of shards.
        max_shards: 99_999,
        options: &["records", "features", "featureLists", "roundFloats", "flatten"],
        owns: is_shard_name,
        input: sink::input,
        ..Writer::new(sink::create)
    }),
};

fn is_shard_name(path: &str) -> bool {
    let numbers = path.strip_prefix("part-").and_then(|rest| rest.strip_suffix(".tfrecord")?.split_once("-of-"));
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    numbers.is_some_and(|(shard, count)| is_number(shard) && is_number(count))
}
