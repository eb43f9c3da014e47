//! Decompresses gzip (RFC 1952) and zlib (RFC 1950) streams, any number of them end to end.
//!
//! The project has its own implementation because zlib-rs is much slower in WebAssembly, and because its state cannot
//! be copied safely for a restart point. The tests compare the two.

mod blocks;
mod fast_loop;
mod huffman;
mod symbols;

pub use blocks::{BlockDecoder, Status};

use super::Compression;
use super::checksum::gzip_crc;
use super::decompress::Progress;
use crate::error::{Error, Result};
use crate::window::Window;
use crate::{bail, error};

/// A gzip header's name and comment have no length, and so need a limit.
const MAX_HEADER_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Header,
    Body,
    Trailer,
    /// Zeros after a zlib stream, which TensorFlow ignores.
    Padding,
}

/// What has been seen of the streams in a file. The streams of a gzip file are also called members.
#[derive(Clone, Copy, Default)]
pub struct StreamsSeen {
    pub count: u32,
    pub first_is_empty: bool,
    pub padded: bool,
}

#[derive(Clone)]
pub struct Inflater {
    compression: Compression,
    part: Part,
    blocks: BlockDecoder,
    /// Of the member so far: its CRC-32 or Adler-32, and its length modulo 2^32.
    checksum: u32,
    length: u32,
    pub streams: StreamsSeen,
}

impl Inflater {
    pub fn new(compression: Compression) -> Self {
        Self {
            compression,
            part: Part::Header,
            blocks: BlockDecoder::default(),
            checksum: 0,
            length: 0,
            streams: StreamsSeen::default(),
        }
    }

    /// Decompresses about `length` bytes. What came out before an error is kept.
    pub fn decompress(
        &mut self,
        input: &mut Window,
        last: bool,
        output: &mut Window,
        length: usize,
    ) -> Result<Progress> {
        let moved = match self.part {
            Part::Header | Part::Padding if input.is_empty() && last => return Ok(Progress::End),
            Part::Header
                if self.compression == Compression::Zlib && self.streams.count > 0 && input.starts_with(&[0]) =>
            {
                self.padding(input)
            }
            Part::Padding => self.padding(input),
            Part::Header => self.header(input),
            Part::Body => self.body(input, output, length),
            Part::Trailer => self.trailer(input),
        }?;
        match (moved, input.len()) {
            (true, _) => Ok(Progress::Advanced),
            // A long header is not parsed again for every byte that arrives.
            (false, have) if !last => Ok(Progress::NeedsInput(have + 1 + have / 4096 * 4096)),
            _ => bail!(
                Truncated,
                "the {} stream stops before its end: its writer was never closed, or a download or copy was cut",
                self.compression
            ),
        }
    }

    fn header(&mut self, input: &mut Window) -> Result<bool> {
        let length = match (self.compression, &input[..]) {
            (_, []) | (Compression::Gzip, [0x1f] | [0x1f, 0x8b] | [0x1f, 0x8b, 8]) => None,
            (Compression::Gzip, [0x1f, 0x8b, 8, 0..=0x1f, ..]) => gzip_header_length(input)?,
            (Compression::Zlib, [method]) if method & 0x8f == 8 => None,
            (Compression::Zlib, bytes) if is_zlib_header(bytes) => Some(2),
            (name, _) => bail!(
                Malformed,
                "no {name} stream starts where one should: the file has padding or damage, or another compression"
            ),
        };
        let Some(length) = length else { return Ok(false) };
        input.consume(length);
        self.blocks.reset();
        (self.part, self.checksum, self.length) = (Part::Body, u32::from(self.compression == Compression::Zlib), 0);
        Ok(true)
    }

    fn body(&mut self, input: &mut Window, output: &mut Window, length: usize) -> Result<bool> {
        let before = output.len();
        let stop = self.blocks.decompress(input, output, length)?;
        let produced = &output[before..];
        self.length = self.length.wrapping_add(produced.len() as u32);
        self.checksum = match self.compression {
            Compression::Gzip => gzip_crc(self.checksum, produced),
            _ => miniz_oxide::mz_adler32_oxide(self.checksum, produced),
        };
        match stop {
            Status::Damaged(reason) => bail!(Malformed, "the {} stream is damaged ({reason})", self.compression),
            Status::NeedsInput => return Ok(!produced.is_empty()),
            Status::End => self.part = Part::Trailer,
            Status::OutputFull => {}
        }
        Ok(true)
    }

    fn trailer(&mut self, input: &mut Window) -> Result<bool> {
        let expected = match self.compression {
            Compression::Gzip => [self.checksum.to_le_bytes(), self.length.to_le_bytes()].concat(),
            _ => self.checksum.to_be_bytes().to_vec(),
        };
        let Some(found) = input.get(..expected.len()) else { return Ok(false) };
        if found != expected {
            return Err(mismatch(self.compression));
        }
        input.consume(expected.len());
        self.part = Part::Header;
        self.streams.first_is_empty |= self.streams.count == 0 && self.length == 0;
        self.streams.count = self.streams.count.saturating_add(1);
        Ok(true)
    }

    fn padding(&mut self, input: &mut Window) -> Result<bool> {
        let length = input.len();
        if input.iter().any(|byte| *byte != 0) {
            bail!(
                Malformed,
                "the zlib stream is followed by zeros and then other bytes, which may be a damaged second stream"
            );
        }
        input.consume(length);
        (self.part, self.streams.padded) = (Part::Padding, true);
        Ok(length > 0)
    }
}

/// The records may all have been valid, since damage can turn one into a copy of an earlier one.
fn mismatch(compression: Compression) -> Error {
    error!(Checksum, "the {compression} stream does not match its checksum: the file is damaged, perhaps before here")
}

/// Deflate, a window of at most 32 KiB, no preset dictionary, and the right check bits.
pub fn is_zlib_header(bytes: &[u8]) -> bool {
    matches!(*bytes, [method, flags, ..]
        if method & 0x8f == 8 && flags & 0x20 == 0 && u16::from_be_bytes([method, flags]).is_multiple_of(31))
}

/// `None` until the whole header is there.
fn gzip_header_length(bytes: &[u8]) -> Result<Option<usize>> {
    let [has_crc, has_extra, has_name, has_comment] = [2, 4, 8, 16].map(|flag| bytes[3] & flag != 0);
    let short_at = |at: usize| Some(u16::from_le_bytes(*bytes.get(at..)?.first_chunk()?));
    let before_crc = || {
        let mut length = if has_extra { 12 + usize::from(short_at(10)?) } else { 10 };
        for _ in 0..u8::from(has_name) + u8::from(has_comment) {
            length += 1 + bytes.get(length..)?.iter().position(|byte| *byte == 0)?;
        }
        (length + 2 * usize::from(has_crc) <= bytes.len()).then_some(length)
    };
    match before_crc() {
        None if bytes.len() > MAX_HEADER_BYTES => bail!(Malformed, "a gzip header does not end"),
        Some(length) if has_crc && short_at(length) != Some(gzip_crc(0, &bytes[..length]) as u16) => {
            Err(mismatch(Compression::Gzip))
        }
        length => Ok(length.map(|length| length + 2 * usize::from(has_crc))),
    }
}
