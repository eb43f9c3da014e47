//! TFRecord files: framing, checksums and the compression around them.

pub mod checksum;
pub mod foreign;
pub mod framing;
pub mod inflate;
pub mod resync;
pub mod snappy;
pub mod sniff;
pub mod stream;
pub mod unpack;
pub mod unsnap;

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

impl std::fmt::Display for Compression {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(match self {
            Self::None => "none",
            Self::Gzip => "gzip",
            Self::Zlib => "zlib",
            Self::Snappy => "snappy",
        })
    }
}
