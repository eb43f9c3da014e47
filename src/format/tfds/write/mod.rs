//! Writes a folder that TensorFlow Datasets loads.
//!
//! - [`plan`] runs the conversion. It has [`names`] checked before any work, and [`metadata`] written after all of it.
//! - In the first pass, [`observations`] notes what the type of the elements does not say, such as the [`headers`] of
//!   pictures. From that, the type and the annotations, [`features`] makes the tree of `features.json`, out of the
//!   nodes in [`entries`]. [`tensor_type`] reads the type for it.
//! - [`sink`] copies or encodes the records of one split, and divides them among its shards.

mod entries;
mod features;
mod headers;
mod metadata;
mod names;
mod observations;
mod plan;
mod sink;
mod tensor_type;

use crate::format::{Format, Writer};

pub const TFDS: Format = Format {
    name: "tfds",
    title: "TFDS",
    extensions: &[],
    reader: None,
    writer: Some(Writer {
        // A shard's name has five digits for the number of shards.
        max_shards: 99_999,
        options: &["fileFormat"],
        is_folder: true,
        has_splits: true,
        keeps_annotations: true,
        owns: |path| !path.contains('/') && (metadata::is_metadata(path) || names::dataset_of_shard(path).is_some()),
        markers: &[metadata::DATASET_INFO],
        encoder: Some(sink::encoder),
        ..Writer::planned(plan::start)
    }),
};
