//! The paths of a saved dataset's shards, and the contents of its two metadata files.

use crate::bail;
use crate::error::Result;
use crate::message::Message;
use crate::message::tensorflow::data::experimental::SnapshotMetadataRecord;
use crate::tensor::DType;
use crate::tensor::spec::Spec;

/// Version 2 means TFRecord framing. Without it, TensorFlow assumes an older format, and crashes or hangs.
const FILE_FORMAT_VERSION: i64 = 2;

/// A shard has exactly one file: `Dataset.load` fails on a second.
pub fn shard_path(run_id: &str, shard: u32) -> String {
    format!("{run_id}/{shard:08}.shard/00000000.snapshot")
}

/// Returns the name and contents of each metadata file, in the order in which to write them.
/// `snapshot.metadata` is last, because it marks the dataset as complete.
pub fn metadata_files(
    spec: &Spec,
    run_id: &str,
    count: i64,
    microseconds: i64,
) -> Result<[(&'static str, Vec<u8>); 2]> {
    let dtype: Vec<i32> = spec.stored_dtypes().into_iter().map(DType::number).collect();
    if dtype.is_empty() {
        bail!(InvalidArgument, "an element must hold at least one tensor, or TensorFlow cannot load the dataset");
    }
    let metadata = SnapshotMetadataRecord {
        run_id: run_id.to_owned(),
        creation_timestamp: microseconds,
        version: FILE_FORMAT_VERSION,
        dtype,
        num_elements: count,
        finalized: true,
        ..Default::default()
    };
    Ok([("dataset_spec.pb", super::spec::encode(spec)?), ("snapshot.metadata", metadata.encode_to_vec())])
}
