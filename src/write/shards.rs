//! Frames records, distributes elements over the shards in turn, and returns each shard's bytes incrementally.

use serde::Deserialize;

use super::component::write_component;
use super::example::Rows;
use super::value_reader::ValueReader;
use crate::codec::Compression;
use crate::codec::checksum::masked_crc;
use crate::codec::compress::{Compressor, StreamState};
use crate::container::tfrecord::framing::HEADER_BYTES;
use crate::error::Result;
use crate::protobuf::writer::Buffer;

/// How an element is laid out in the input, which also decides the records that it becomes.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ElementKind {
    /// A count and that many components. Each component becomes one record.
    Components,
    /// The items of some strings, each of which becomes one record.
    Bytes,
    Example,
    SequenceExample,
}

#[derive(Default)]
struct Shard {
    /// Framed records that are not yet compressed.
    pending: Buffer,
    stream: StreamState,
}

pub struct ShardWriter {
    compressor: Compressor,
    /// The first shard always exists. Each later one is created when it receives its first element.
    shards: Vec<Shard>,
    shard_count: usize,
    next_shard: usize,
    pending_bytes: usize,
    output: Buffer,
}

impl ShardWriter {
    pub fn new(compression: Compression, shard_count: usize) -> Self {
        let shards = vec![Shard::default()];
        Self {
            compressor: Compressor::new(compression),
            shards,
            shard_count,
            next_shard: 0,
            pending_bytes: 0,
            output: Buffer::default(),
        }
    }

    /// Adds the `count` elements in `values`.
    pub fn push(&mut self, kind: ElementKind, mut values: ValueReader, count: usize) -> Result<()> {
        match kind {
            ElementKind::Bytes => self.distribute(count, &mut |out, _| {
                values.items()?.strings().try_for_each(|record| write_record(out, |out| out.raw(record)))
            }),
            ElementKind::Components => self.distribute(count, &mut |out, _| {
                (0..values.word()).try_for_each(|_| write_record(out, |out| write_component(out, &mut values)))
            }),
            ElementKind::Example | ElementKind::SequenceExample => {
                let (rows, is_sequence) = (Rows::read(&mut values, count)?, kind == ElementKind::SequenceExample);
                self.distribute(count, &mut |out, row| {
                    write_record(out, |out| rows.write_record(out, row, is_sequence))
                })
            }
        }
    }

    fn distribute(
        &mut self,
        count: usize,
        write_element: &mut dyn FnMut(&mut Buffer, usize) -> Result<()>,
    ) -> Result<()> {
        for index in 0..count {
            if self.next_shard == self.shards.len() {
                self.shards.push(Shard::default());
            }
            let pending = &mut self.shards[self.next_shard].pending;
            let length_before = pending.0.len();
            write_element(pending, index)?;
            self.pending_bytes += pending.0.len() - length_before;
            self.next_shard = (self.next_shard + 1) % self.shard_count;
        }
        Ok(())
    }

    /// Returns the uncompressed size of the records that `take` has not yet returned.
    pub fn pending_bytes(&self) -> usize {
        self.pending_bytes
    }

    /// Returns the next bytes of a shard's file. `is_last` ends the file.
    pub fn take(&mut self, index: usize, is_last: bool) -> Result<&[u8]> {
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
        Ok(&self.output.0)
    }
}

fn write_record(out: &mut Buffer, content: impl FnOnce(&mut Buffer) -> Result<()>) -> Result<()> {
    out.raw(&[0; HEADER_BYTES])?;
    let start = out.0.len();
    content(out)?;
    let (header, data) = out.0[start - HEADER_BYTES..].split_at_mut(HEADER_BYTES);
    let length = (data.len() as u64).to_le_bytes();
    header[..8].copy_from_slice(&length);
    header[8..].copy_from_slice(&masked_crc(&length).to_le_bytes());
    let footer = masked_crc(data).to_le_bytes();
    out.raw(&footer)
}
