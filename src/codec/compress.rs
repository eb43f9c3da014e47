//! Compresses files incrementally. One compressor serves any number of files, so that each open file needs only its
//! checksum and length.

use super::deflate::Deflater;
use super::{Compression, SNAPPY_BLOCK_BYTES};
use crate::codec::checksum::gzip_crc;
use crate::error;
use crate::error::Result;
use crate::protobuf::writer::Buffer;

/// A header that specifies deflate and an unknown operating system, with no file name and no time.
const GZIP_HEADER: [u8; 10] = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff];
const ZLIB_HEADER: [u8; 2] = [0x78, 0x9c];
/// An empty deflate block that is marked as the last.
const DEFLATE_END: [u8; 2] = [3, 0];

/// What must be remembered about one file between calls.
#[derive(Default)]
pub struct StreamState {
    /// It is `None` until the header has been written.
    checksum: Option<u32>,
    /// The uncompressed length modulo 2³², as gzip's trailer stores it.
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

    /// Compresses and empties `pending`. Afterwards `out` holds the bytes to append to the file numbered `file`.
    pub fn compress(
        &mut self,
        out: &mut Buffer,
        file: usize,
        stream: &mut StreamState,
        pending: &mut Buffer,
        is_last: bool,
    ) -> Result<()> {
        out.0.clear();
        let input = &pending.0;
        match self {
            Self::None => std::mem::swap(out, pending),
            Self::Deflate { deflater, is_gzip } => {
                if stream.checksum.is_none() {
                    out.raw(if *is_gzip { &GZIP_HEADER } else { &ZLIB_HEADER })?;
                }
                let checksum = stream.update(input, *is_gzip);
                if !input.is_empty() {
                    deflater.deflate(out, file, input)?;
                }
                if is_last {
                    out.raw(&DEFLATE_END)?;
                    let gzip_trailer = [checksum.to_le_bytes(), stream.length.to_le_bytes()];
                    let zlib_trailer = checksum.to_be_bytes();
                    out.raw(if *is_gzip { gzip_trailer.as_flattened() } else { &zlib_trailer })?;
                }
            }
            Self::Snappy(encoder) => {
                for block in input.chunks(SNAPPY_BLOCK_BYTES) {
                    out.raw(&[0; 4])?;
                    let start = out.0.len();
                    compress_snappy_block(out, encoder, block)?;
                    let length = (out.0.len() - start) as u32;
                    out.0[start - 4..start].copy_from_slice(&length.to_be_bytes());
                }
            }
        }
        pending.0.clear();
        Ok(())
    }
}

impl StreamState {
    /// Adds `input` to the length and the checksum, and returns the new checksum.
    fn update(&mut self, input: &[u8], is_gzip: bool) -> u32 {
        self.length = self.length.wrapping_add(input.len() as u32);
        *self.checksum.insert(match is_gzip {
            true => gzip_crc(self.checksum.unwrap_or(0), input),
            false => miniz_oxide::mz_adler32_oxide(self.checksum.unwrap_or(1), input),
        })
    }
}

/// Appends `input` to `out` as one raw snappy block.
pub fn compress_snappy_block(out: &mut Buffer, encoder: &mut snap::raw::Encoder, input: &[u8]) -> Result<()> {
    let (start, max_length) = (out.0.len(), snap::raw::max_compress_len(input.len()));
    out.reserve(max_length)?;
    out.0.resize(start + max_length, 0);
    let length = encoder
        .compress(input, &mut out.0[start..])
        .map_err(|_| error!(Limit, "the data is too large for one snappy block"))?;
    out.0.truncate(start + length);
    Ok(())
}
