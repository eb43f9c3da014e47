//! TFRecord files: framing, checksums and the compression around them.

pub mod checksum;

use serde::{Deserialize, Serialize};

/// A record's length and that length's checksum.
pub const HEADER_BYTES: usize = 12;
/// The checksum of a record's data.
pub const FOOTER_BYTES: usize = 4;
/// The most that a snappy block may unpack to, for `Dataset.load` to read it.
pub const SNAPPY_BLOCK_BYTES: usize = 256 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Compression {
    None,
    Gzip,
    Zlib,
    Snappy,
}
