//! Frames records, distributes elements over the shards in turn, and returns each shard's bytes incrementally.

use crate::codec::Compression;
use crate::codec::checksum::masked_crc;
use crate::codec::compress::{Compressor, StreamState};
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
}

pub struct ShardWriter {
    compressor: Compressor,
    /// A shard is created when it receives its first element.
    shards: Vec<Shard>,
    shard_count: usize,
    next_shard: usize,
    pending_bytes: usize,
    output: Buffer,
}

impl ShardWriter {
    pub fn new(compression: Compression, shard_count: usize) -> Self {
        let (compressor, output) = (Compressor::new(compression), Buffer::default());
        Self { compressor, shards: Vec::new(), shard_count, next_shard: 0, pending_bytes: 0, output }
    }

    /// Adds an element, whose records `content` appends with [`write_record`].
    #[inline]
    pub fn push(&mut self, content: impl FnOnce(&mut Buffer) -> Result<()>) -> Result<()> {
        if self.next_shard == self.shards.len() {
            self.shards.push(Shard::default());
        }
        let pending = &mut self.shards[self.next_shard].pending;
        let length_before = pending.0.len();
        content(pending)?;
        self.pending_bytes += pending.0.len() - length_before;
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
        let Shard { pending, stream } = &mut self.shards[index];
        self.pending_bytes -= pending.0.len();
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
