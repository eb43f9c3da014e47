//! One face for the codecs that wrap a file.

use super::inflate::Inflater;
use super::{Compression, snappy};
use crate::error::Result;
use crate::window::Window;

pub enum Unpacked {
    /// It moved forward.
    Some,
    /// It cannot go on with fewer packed bytes than this.
    Needs(usize),
    End,
}

#[derive(Clone)]
pub enum Unpacker {
    Deflate(Inflater),
    Snappy { block_limit: u64 },
}

impl Unpacker {
    /// `None` for a plain file.
    pub fn new(compression: Compression, block_limit: u64) -> Option<Self> {
        match compression {
            Compression::None => None,
            Compression::Snappy => Some(Self::Snappy { block_limit }),
            Compression::Gzip | Compression::Zlib => Some(Self::Deflate(Inflater::new(compression))),
        }
    }

    /// Moves about `length` bytes from `packed` to `plain`. `last` says that no more will come.
    pub fn unpack(&mut self, packed: &mut Window, last: bool, plain: &mut Window, length: usize) -> Result<Unpacked> {
        match self {
            Self::Deflate(inflater) => inflater.unpack(packed, last, plain, length),
            Self::Snappy { block_limit } => snappy::unpack_block(packed, last, plain, *block_limit),
        }
    }
}
