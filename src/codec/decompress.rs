//! One interface to the codecs that compress a whole file.

use super::inflate::Inflater;
use super::{Compression, snappy_framing};
use crate::error::Result;
use crate::window::Window;

pub enum Progress {
    /// Some input was consumed or some output was produced.
    Advanced,
    /// Nothing more can be done until the input is this long.
    NeedsInput(usize),
    End,
}

#[derive(Clone)]
pub enum Decompressor {
    Deflate(Inflater),
    Snappy { block_limit: u64 },
}

impl Decompressor {
    /// Returns `None` for an uncompressed file.
    pub fn new(compression: Compression, block_limit: u64) -> Option<Self> {
        match compression {
            Compression::None => None,
            Compression::Snappy => Some(Self::Snappy { block_limit }),
            Compression::Gzip | Compression::Zlib => Some(Self::Deflate(Inflater::new(compression))),
        }
    }

    /// Adds about `length` bytes to `output`. `last` says that no more input will come.
    pub fn decompress(
        &mut self,
        input: &mut Window,
        last: bool,
        output: &mut Window,
        length: usize,
    ) -> Result<Progress> {
        match self {
            Self::Deflate(inflater) => inflater.decompress(input, last, output, length),
            Self::Snappy { block_limit } => snappy_framing::decompress_next_block(input, last, output, *block_limit),
        }
    }
}
