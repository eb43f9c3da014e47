//! One face for the codecs that wrap a file.

use super::inflate::Inflater;
use super::{Compression, snappy_framing};
use crate::error::Result;
use crate::window::Window;

pub enum Progress {
    /// It moved forward.
    Advanced,
    /// It cannot go on with fewer packed bytes than this.
    Needs(usize),
    End,
}

#[derive(Clone)]
pub enum Decompressor {
    Deflate(Inflater),
    Snappy { block_limit: u64 },
}

impl Decompressor {
    /// `None` for a plain file.
    pub fn new(compression: Compression, block_limit: u64) -> Option<Self> {
        match compression {
            Compression::None => None,
            Compression::Snappy => Some(Self::Snappy { block_limit }),
            Compression::Gzip | Compression::Zlib => Some(Self::Deflate(Inflater::new(compression))),
        }
    }

    /// Moves about `length` bytes from `packed` to `plain`. `last` says that no more will come.
    pub fn unpack(&mut self, packed: &mut Window, last: bool, plain: &mut Window, length: usize) -> Result<Progress> {
        match self {
            Self::Deflate(inflater) => inflater.unpack(packed, last, plain, length),
            Self::Snappy { block_limit } => snappy_framing::unpack_block(packed, last, plain, *block_limit),
        }
    }
}
