//! Compresses files a piece at a time. One compressor serves any number of files, each keeping only a checksum.

use flate2::{Compress, FlushCompress};

use super::buffer::Buffer;
use crate::error;
use crate::error::Result;
use crate::record::{Compression, SNAPPY_BLOCK_BYTES};

/// The fastest level whose files stay within 5% of TensorFlow's, which uses zlib's level 6.
const DEFLATE_LEVEL: u32 = 5;
/// Deflate, no name, no time, an unknown system.
const GZIP_HEADER: [u8; 10] = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff];
const ZLIB_HEADER: [u8; 2] = [0x78, 0x9c];
/// A last deflate block with nothing in it.
const DEFLATE_END: [u8; 2] = [3, 0];
const DEFLATE_STEP_BYTES: usize = 64 << 10;

/// How far one file has come.
#[derive(Default)]
pub struct Stream {
    /// `None` until the header is out.
    checksum: Option<u32>,
    /// Modulo 2³², as gzip's trailer has it.
    length: u32,
}

pub enum Packer {
    None,
    Snappy(Box<snap::raw::Encoder>),
    Deflate(Deflater),
}

pub struct Deflater {
    is_gzip: bool,
    raw: Compress,
    /// The file whose bytes the compressor remembers, and may refer back to.
    served: usize,
}

impl Packer {
    pub fn new(compression: Compression) -> Self {
        match compression {
            Compression::None => Self::None,
            Compression::Snappy => Self::Snappy(Box::new(snap::raw::Encoder::new())),
            Compression::Gzip | Compression::Zlib => Self::Deflate(Deflater {
                is_gzip: compression == Compression::Gzip,
                raw: Compress::new(flate2::Compression::new(DEFLATE_LEVEL), false),
                served: 0,
            }),
        }
    }

    /// What to append to file number `file` for `plain`.
    pub fn pack(&mut self, file: usize, stream: &mut Stream, plain: Vec<u8>, is_last: bool) -> Result<Vec<u8>> {
        let mut out = Buffer::default();
        match self {
            Self::None => return Ok(plain),
            Self::Deflate(deflater) => deflater.pack(&mut out, file, stream, &plain, is_last)?,
            Self::Snappy(encoder) => {
                for block in plain.chunks(SNAPPY_BLOCK_BYTES) {
                    out.raw(&[0; 4])?;
                    let start = out.0.len();
                    snappy_block(&mut out, encoder, block)?;
                    let length = (out.0.len() - start) as u32;
                    out.0[start - 4..start].copy_from_slice(&length.to_be_bytes());
                }
            }
        }
        Ok(out.0)
    }
}

impl Deflater {
    fn pack(&mut self, out: &mut Buffer, file: usize, stream: &mut Stream, plain: &[u8], is_last: bool) -> Result<()> {
        if stream.checksum.is_none() {
            out.raw(if self.is_gzip { &GZIP_HEADER } else { &ZLIB_HEADER })?;
        }
        let checksum = match self.is_gzip {
            true => zlib_rs::crc32::crc32(stream.checksum.unwrap_or(0), plain),
            false => zlib_rs::adler32::adler32(stream.checksum.unwrap_or(1), plain),
        };
        *stream = Stream { checksum: Some(checksum), length: stream.length.wrapping_add(plain.len() as u32) };
        if !plain.is_empty() {
            self.deflate(out, file, plain)?;
        }
        if !is_last {
            return Ok(());
        }
        out.raw(&DEFLATE_END)?;
        match self.is_gzip {
            true => out.raw([checksum.to_le_bytes(), stream.length.to_le_bytes()].as_flattened()),
            false => out.raw(&checksum.to_be_bytes()),
        }
    }

    /// Ends on a whole byte, so that the file's next piece can follow whether or not the compressor was reset.
    fn deflate(&mut self, out: &mut Buffer, file: usize, mut plain: &[u8]) -> Result<()> {
        if std::mem::replace(&mut self.served, file) != file {
            self.raw.reset();
        }
        loop {
            out.reserve(DEFLATE_STEP_BYTES.min(plain.len() + 1024))?;
            let taken_before = self.raw.total_in();
            self.raw
                .compress_vec(plain, &mut out.0, FlushCompress::Sync)
                .map_err(|_| error!(Limit, "the data could not be deflated"))?;
            plain = &plain[(self.raw.total_in() - taken_before) as usize..];
            if plain.is_empty() && out.0.len() < out.0.capacity() {
                return Ok(());
            }
        }
    }
}

/// Appends `plain` as one raw snappy block.
pub fn snappy_block(out: &mut Buffer, encoder: &mut snap::raw::Encoder, plain: &[u8]) -> Result<()> {
    let (start, most) = (out.0.len(), snap::raw::max_compress_len(plain.len()));
    out.reserve(most)?;
    out.0.resize(start + most, 0);
    let length = encoder.compress(plain, &mut out.0[start..]).map_err(|_| error!(Limit, "too much data for snappy"))?;
    out.0.truncate(start + length);
    Ok(())
}
