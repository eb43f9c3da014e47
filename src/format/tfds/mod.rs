//! The metadata of a folder that TensorFlow Datasets (TFDS) prepared.
//!
//! The host finds and fetches the files, and this module decides what they mean:
//!
//! - [`DatasetInfo`] is `dataset_info.json`, which lists the splits and the number of elements in each shard.
//! - [`slice`](mod@slice) turns a text such as `train[:10%]+test` into ranges of elements, and [`shards`] turns those into files.
//! - [`Feature`] is the tree in `features.json`, and [`StoredFeatures`] says how its tensors are stored in an `Example`.
//! - [`labels`] reads the files of class names, and [`annotations`] hands all of it to the engine.
//!
//! [`TFDS`] is the format that writes such a folder.

pub mod annotations;
pub mod features;
pub mod info;
mod json;
pub mod labels;
pub mod media;
pub mod shards;
pub mod slice;
pub mod stored;
mod write;

pub use features::Feature;
pub use info::DatasetInfo;
pub use stored::StoredFeatures;
pub use write::TFDS;
