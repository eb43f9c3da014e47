//! Frames records, distributes elements over the shards in turn, and returns each shard's bytes incrementally.

use crate::codec::Compression;
use crate::codec::checksum::masked_crc;
use crate::codec::compress::{Compressor, StreamState};
use crate::container::array_record::writer::{ChunkEncoder, FileWriter};
use crate::container::tfrecord::framing::HEADER_BYTES;
use crate::error::Result;
use crate::protobuf::writer::Buffer;

/// With several shards, each buffers this many bytes before they are compressed, up to the second number in all.
const PART_BYTES: usize = 256 << 10;
const MAX_PENDING_BYTES: usize = 32 << 20;

#[derive(Default)]
struct Shard {
    /// Framed records that are not yet compressed.
    pending: Buffer,
    stream: StreamState,
    array_record: FileWriter,
}

pub struct ShardWriter {
    compressor: Compressor,
    /// It is set if the files are ArrayRecord files, with the buffer for the record that is being made.
    chunks: Option<(ChunkEncoder, Buffer)>,
    /// A shard is created when it receives its first element.
    shards: Vec<Shard>,
    shard_count: usize,
    next_shard: usize,
    pending_bytes: usize,
    output: Buffer,
}

impl ShardWriter {
    /// Writes TFRecord files.
    pub fn new(compression: Compression, shard_count: usize) -> Self {
        let (compressor, output) = (Compressor::new(compression), Buffer::default());
        Self { compressor, chunks: None, shards: Vec::new(), shard_count, next_shard: 0, pending_bytes: 0, output }
    }

    pub fn array_record(encoder: ChunkEncoder, shard_count: usize) -> Self {
        Self { chunks: Some((encoder, Buffer::default())), ..Self::new(Compression::None, shard_count) }
    }

    /// Adds an element to a TFRecord file. `content` appends its records with [`write_record`].
    #[inline]
    pub fn push(&mut self, content: impl FnOnce(&mut Buffer) -> Result<()>) -> Result<()> {
        self.push_to_next(|shard, _| content(&mut shard.pending))
    }

    /// Adds an element that is one record to a file of either kind. `content` appends the record's bytes.
    #[inline]
    pub fn push_record(&mut self, content: impl FnOnce(&mut Buffer) -> Result<()>) -> Result<()> {
        self.push_to_next(|shard, chunks| match chunks {
            None => write_record(&mut shard.pending, content),
            Some((encoder, record)) => {
                record.0.clear();
                content(record)?;
                shard.array_record.push(encoder, &mut shard.pending, &record.0)
            }
        })
    }

    /// Appends a record as its file will have it, apart from what depends on its place there.
    pub fn encode_record(&mut self, out: &mut Buffer, content: impl FnOnce(&mut Buffer) -> Result<()>) -> Result<()> {
        let Some((encoder, record)) = &mut self.chunks else { return write_record(out, content) };
        record.0.clear();
        content(record)?;
        encoder.encode_record(out, &record.0)
    }

    /// Adds a record that [`ShardWriter::encode_record`] has made, and returns the length that it had before.
    pub fn push_encoded(&mut self, encoded: &[u8]) -> Result<u64> {
        self.push_to_next(|shard, chunks| match chunks {
            None => shard.pending.raw(encoded),
            Some(_) => shard.array_record.push_encoded(&mut shard.pending, encoded),
        })?;
        // Both forms start with that length.
        Ok(encoded.first_chunk().map_or(0, |length| u64::from_le_bytes(*length)))
    }

    pub fn compresses_records(&self) -> bool {
        self.chunks.is_some()
    }

    #[inline]
    fn push_to_next(
        &mut self,
        add: impl FnOnce(&mut Shard, &mut Option<(ChunkEncoder, Buffer)>) -> Result<()>,
    ) -> Result<()> {
        if self.next_shard == self.shards.len() {
            self.shards.push(Shard::default());
        }
        let shard = &mut self.shards[self.next_shard];
        let length_before = shard.pending.0.len();
        add(shard, &mut self.chunks)?;
        self.pending_bytes += shard.pending.0.len() - length_before;
        self.next_shard = (self.next_shard + 1) % self.shard_count;
        Ok(())
    }

    /// The number of shards that have an element.
    pub fn started(&self) -> usize {
        self.shards.len()
    }

    /// Whether so many bytes are waiting that they should be taken.
    pub fn is_full(&self) -> bool {
        self.pending_bytes >= (self.shard_count - 1).saturating_mul(PART_BYTES).min(MAX_PENDING_BYTES)
    }

    /// Returns the next bytes of a shard's file. `is_last` ends the file.
    pub fn take(&mut self, index: usize, is_last: bool) -> Result<&mut Vec<u8>> {
        if index >= self.shards.len() {
            self.shards.resize_with(index + 1, Shard::default);
        }
        let Shard { pending, stream, array_record } = &mut self.shards[index];
        self.pending_bytes -= pending.0.len();
        if let Some((encoder, _)) = self.chunks.as_mut().filter(|_| is_last) {
            std::mem::take(array_record).finish(encoder, pending)?;
        }
        self.compressor.compress(&mut self.output, index, stream, pending, is_last)?;
        // Only a single shard reuses its buffer. Many shards would each keep space for their largest element.
        if self.shard_count > 1 {
            *pending = Buffer::default();
        }
        Ok(&mut self.output.0)
    }
}

#[inline]
pub fn write_record(out: &mut Buffer, content: impl FnOnce(&mut Buffer) -> Result<()>) -> Result<()> {
    out.raw(&[0; HEADER_BYTES])?;
    let start = out.0.len();
    content(out)?;
    frame(out, start)
}

fn frame(out: &mut Buffer, start: usize) -> Result<()> {
    let (header, data) = out.0[start - HEADER_BYTES..].split_at_mut(HEADER_BYTES);
    let length = (data.len() as u64).to_le_bytes();
    header[..8].copy_from_slice(&length);
    header[8..].copy_from_slice(&masked_crc(&length).to_le_bytes());
    let footer = masked_crc(data).to_le_bytes();
    out.raw(&footer)
}
