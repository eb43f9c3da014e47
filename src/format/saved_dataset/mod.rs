//! The folder that `tf.data.Dataset.load` reads. `layout` and `read` read it, and this is its sink.

mod sink;

use super::tfrecord::files::COMPRESSIONS;
use super::{Format, Writer};

pub const SAVED_DATASET: Format = Format {
    name: "saved-dataset",
    title: "saved dataset",
    extensions: &[],
    reader: None,
    writer: Some(Writer {
        compressions: COMPRESSIONS,
        // TensorFlow sorts the shards' names as text, and pads their numbers to eight digits.
        max_shards: 100_000_000,
        options: &["spec"],
        is_folder: true,
        owns: is_own_file,
        input: sink::input,
        ..Writer::new(sink::create)
    }),
};

fn is_own_file(path: &str) -> bool {
    matches!(path, "snapshot.metadata" | "dataset_spec.pb") || path.ends_with(".shard/00000000.snapshot")
}
