//! Writes ArrayRecord files with one record in each chunk, so that reading one by position decompresses no other.
//!
//! A [`FileWriter`] has the position and the index of one file. One [`ChunkEncoder`] serves any number of them.

use std::rc::Rc;

use prost::Message;

use super::framing::{BLOCK_BYTES, Chunk, padding_length};
use super::index::{ChunkEntry, footer_start, postscript};
use crate::codec::compress::compress_snappy_block;
use crate::error;
use crate::error::{Reason, Result};
use crate::protobuf::writer::Buffer;
use crate::source::Codecs;

/// The values of the `compression` option. The first is the default.
pub const COMPRESSIONS: &[&str] = &["zstd", "snappy", "none"];

/// zstd cannot shrink so few bytes, which is all that a chunk's list of sizes has.
const MAX_STORED_BYTES: usize = 16;

enum Codec {
    None,
    Snappy(Box<snap::raw::Encoder>),
    Zstd(Rc<dyn Codecs>),
}

/// Compresses records as the data of a chunk. It keeps its buffers.
pub struct ChunkEncoder {
    codec: Codec,
    sizes: Buffer,
    data: Buffer,
}

impl ChunkEncoder {
    /// `compression` is one of [`COMPRESSIONS`]. Only zstd needs the host's `codecs`.
    pub fn new(compression: Option<&str>, codecs: Option<Rc<dyn Codecs>>) -> Result<Self> {
        let lacks_codecs = || {
            error!(InvalidArgument, "writing ArrayRecord with zstd needs a plug-in in `formats`")
                .with_reason(Reason::FormatNeeded)
                .with_advice(super::CODECS_ADVICE)
                .with_option("formats")
        };
        Ok(Self::of(match compression.unwrap_or(COMPRESSIONS[0]) {
            "none" => Codec::None,
            "snappy" => Codec::Snappy(Box::new(snap::raw::Encoder::new())),
            "zstd" => Codec::Zstd(codecs.ok_or_else(lacks_codecs)?),
            _ => {
                let error = error!(InvalidArgument, "must be \"zstd\", \"snappy\" or \"none\" for ArrayRecord files");
                return Err(error.in_field("compression"));
            }
        }))
    }

    fn of(codec: Codec) -> Self {
        Self { codec, sizes: Buffer::default(), data: Buffer::default() }
    }

    /// The options in the form that Google's writer records. Grain checks the group size in them.
    fn options(&self) -> String {
        let compression = match self.codec {
            Codec::None => "uncompressed",
            Codec::Snappy(_) => "snappy",
            Codec::Zstd(_) => "zstd:3",
        };
        format!("group_size:1,transpose:false,pad_to_block_boundary:false,{compression}")
    }

    /// Appends the record's length and its compressed chunk, for [`FileWriter::push_encoded`].
    pub fn encode_record(&mut self, out: &mut Buffer, record: &[u8]) -> Result<()> {
        out.raw(&(record.len() as u64).to_le_bytes())?;
        out.raw(self.chunk_of(record)?.data)
    }

    fn chunk_of(&mut self, record: &[u8]) -> Result<Chunk<'_>> {
        let mut size = [0; 10];
        prost::encoding::encode_varint(record.len() as u64, &mut &mut size[..]);
        self.encode(1, &size[..prost::encoding::encoded_len_varint(record.len() as u64)], record)
    }

    /// `sizes` has a varint for each of the `records`, whose bytes are `values`.
    fn encode(&mut self, records: u64, sizes: &[u8], values: &[u8]) -> Result<Chunk<'_>> {
        self.sizes.0.clear();
        self.codec.compress(&mut self.sizes, sizes)?;
        self.data.0.clear();
        self.data.0.push(self.codec.code());
        self.data.varint(self.sizes.0.len() as u64);
        self.data.raw(&self.sizes.0)?;
        self.codec.compress(&mut self.data, values)?;
        Ok(Chunk { kind: b'r', records, decoded_size: values.len() as u64, data: &self.data.0 })
    }
}

impl Codec {
    fn code(&self) -> u8 {
        match self {
            Self::None => 0,
            Self::Snappy(_) => b's',
            Self::Zstd(_) => b'z',
        }
    }

    fn compress(&mut self, out: &mut Buffer, input: &[u8]) -> Result<()> {
        if !matches!(self, Self::None) {
            out.varint(input.len() as u64);
        }
        match self {
            Self::None => out.raw(input),
            Self::Snappy(encoder) => compress_snappy_block(out, encoder, input),
            Self::Zstd(_) if input.len() <= MAX_STORED_BYTES => {
                // A frame of a single segment with its size, and then the header of a raw block that is the last.
                let length = input.len() as u8;
                out.raw(&[0x28, 0xb5, 0x2f, 0xfd, 0x20, length, length << 3 | 1, 0, 0])?;
                out.raw(input)
            }
            Self::Zstd(codecs) => {
                let (start, bound) = (out.0.len(), input.len() + input.len() / 256 + 64);
                out.reserve(bound)?;
                out.0.resize(start + bound, 0);
                let length = codecs.compress_zstd(input, &mut out.0[start..])?;
                out.0.truncate(start + length);
                Ok(())
            }
        }
    }
}

/// One file, whose bytes are appended to the buffer that each call is given.
#[derive(Default)]
pub struct FileWriter {
    position: u64,
    records: u64,
    /// The footer's entry for each chunk so far, and the size of each entry. That is about 12 bytes for a record.
    entries: Buffer,
    entry_sizes: Buffer,
}

impl FileWriter {
    pub fn push(&mut self, encoder: &mut ChunkEncoder, out: &mut Buffer, record: &[u8]) -> Result<()> {
        self.push_chunk(out, encoder.chunk_of(record)?)
    }

    pub fn push_encoded(&mut self, out: &mut Buffer, encoded: &[u8]) -> Result<()> {
        let (size, data) = encoded.split_first_chunk().expect("an encoded record starts with its length");
        self.push_chunk(out, Chunk { kind: b'r', records: 1, decoded_size: u64::from_le_bytes(*size), data })
    }

    fn push_chunk(&mut self, out: &mut Buffer, chunk: Chunk) -> Result<()> {
        self.start(out)?;
        let entry = ChunkEntry { chunk_offset: self.position, decoded_size: chunk.decoded_size, num_records: 1 };
        self.entries.reserve(entry.encoded_len())?;
        entry.encode_raw(&mut self.entries.0);
        self.entry_sizes.raw(&[entry.encoded_len() as u8])?;
        self.records += 1;
        chunk.write(out, &mut self.position)
    }

    /// Ends the file with its footer, and with a last block that has the postscript.
    pub fn finish(mut self, encoder: &mut ChunkEncoder, out: &mut Buffer) -> Result<()> {
        self.start(out)?;
        let (footer_offset, first) = (self.position, footer_start(self.records, encoder.options()));
        let mut sizes = Buffer::default();
        sizes.varint(first.len() as u64);
        sizes.raw(&self.entry_sizes.0)?;
        self.entries.reserve(first.len())?;
        self.entries.0.splice(..0, first);
        encoder.encode(self.records + 1, &sizes.0, &self.entries.0)?.write(out, &mut self.position)?;
        self.pad_to_block(out)?;

        // Google's reader expects three copies, which are not compressed.
        let postscript = postscript(footer_offset);
        let mut plain = ChunkEncoder::of(Codec::None);
        plain.encode(3, &[postscript.len() as u8; 3], &postscript.repeat(3))?.write(out, &mut self.position)?;
        self.pad_to_block(out)
    }

    fn start(&mut self, out: &mut Buffer) -> Result<()> {
        match self.position {
            0 => Chunk { kind: b's', records: 0, decoded_size: 0, data: &[] }.write(out, &mut self.position),
            _ => Ok(()),
        }
    }

    fn pad_to_block(&mut self, out: &mut Buffer) -> Result<()> {
        if self.position.is_multiple_of(BLOCK_BYTES) {
            return Ok(());
        }
        let data = vec![0; padding_length(self.position)];
        Chunk { kind: b'p', records: 0, decoded_size: 0, data: &data }.write(out, &mut self.position)
    }
}
