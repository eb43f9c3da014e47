//! TFRecord files: framing, checksums and the compression around them.

pub mod foreign;
pub mod framing;
pub mod resync;
pub mod sniff;
pub mod stream;

/// A record's length and that length's checksum.
pub const HEADER_BYTES: usize = 12;
/// The checksum of a record's data.
pub const FOOTER_BYTES: usize = 4;
