//! Compression and checksums. Nothing here knows about records or datasets.

pub mod checksum;
pub mod compress;
pub mod decompress;
mod deflate;
pub mod inflate;
pub mod snappy;
pub mod snappy_framing;

use serde::{Deserialize, Serialize};

/// The largest uncompressed size of a snappy block that `Dataset.load` can read.
pub const SNAPPY_BLOCK_BYTES: usize = 256 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Compression {
    None,
    Gzip,
    Zlib,
    Snappy,
}

impl Compression {
    /// Of a file that has no checksums to try each codec with. Only gzip has a signature that can be trusted.
    pub fn by_signature(head: &[u8]) -> Self {
        if head.starts_with(b"\x1f\x8b") { Self::Gzip } else { Self::None }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Gzip => "gzip",
            Self::Zlib => "zlib",
            Self::Snappy => "snappy",
        }
    }
}

impl std::fmt::Display for Compression {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.name())
    }
}
