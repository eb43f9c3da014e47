//! Compresses files a piece at a time. One compressor serves any number of files, each keeping only a checksum.

use super::deflate::Deflater;
use super::{Compression, SNAPPY_BLOCK_BYTES};
use crate::codec::checksum::gzip_crc;
use crate::error;
use crate::error::Result;
use crate::protobuf::writer::Buffer;

/// Deflate, no name, no time, an unknown system.
const GZIP_HEADER: [u8; 10] = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff];
const ZLIB_HEADER: [u8; 2] = [0x78, 0x9c];
/// A last deflate block with nothing in it.
const DEFLATE_END: [u8; 2] = [3, 0];

/// How far one file has come.
#[derive(Default)]
pub struct Stream {
    /// `None` until the header is out.
    checksum: Option<u32>,
    /// Modulo 2³², as gzip's trailer has it.
    length: u32,
}

pub enum Compressor {
    None,
    Snappy(Box<snap::raw::Encoder>),
    Deflate { deflater: Deflater, is_gzip: bool },
}

impl Compressor {
    pub fn new(compression: Compression) -> Self {
        match compression {
            Compression::None => Self::None,
            Compression::Snappy => Self::Snappy(Box::new(snap::raw::Encoder::new())),
            _ => Self::Deflate { deflater: Deflater::default(), is_gzip: compression == Compression::Gzip },
        }
    }

    /// Empties `pending`, and leaves in `out` what to append to file number `file` for it.
    pub fn pack(
        &mut self,
        out: &mut Buffer,
        file: usize,
        stream: &mut Stream,
        pending: &mut Buffer,
        is_last: bool,
    ) -> Result<()> {
        out.0.clear();
        let plain = &pending.0;
        match self {
            Self::None => std::mem::swap(out, pending),
            Self::Deflate { deflater, is_gzip } => {
                if stream.checksum.is_none() {
                    out.raw(if *is_gzip { &GZIP_HEADER } else { &ZLIB_HEADER })?;
                }
                let checksum = stream.add(plain, *is_gzip);
                if !plain.is_empty() {
                    deflater.deflate(out, file, plain)?;
                }
                if is_last {
                    out.raw(&DEFLATE_END)?;
                    let gzip_trailer = [checksum.to_le_bytes(), stream.length.to_le_bytes()];
                    let zlib_trailer = checksum.to_be_bytes();
                    out.raw(if *is_gzip { gzip_trailer.as_flattened() } else { &zlib_trailer })?;
                }
            }
            Self::Snappy(encoder) => {
                for block in plain.chunks(SNAPPY_BLOCK_BYTES) {
                    out.raw(&[0; 4])?;
                    let start = out.0.len();
                    snappy_block(out, encoder, block)?;
                    let length = (out.0.len() - start) as u32;
                    out.0[start - 4..start].copy_from_slice(&length.to_be_bytes());
                }
            }
        }
        pending.0.clear();
        Ok(())
    }
}

impl Stream {
    /// Gives the checksum so far.
    fn add(&mut self, plain: &[u8], is_gzip: bool) -> u32 {
        self.length = self.length.wrapping_add(plain.len() as u32);
        *self.checksum.insert(match is_gzip {
            true => gzip_crc(self.checksum.unwrap_or(0), plain),
            false => zlib_rs::adler32::adler32(self.checksum.unwrap_or(1), plain),
        })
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
