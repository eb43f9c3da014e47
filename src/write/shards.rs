//! Frames records, deals the elements out to the shards, and hands back each shard's file in pieces.

use serde::Deserialize;

use super::component::put_component;
use super::example::Rows;
use super::tape::Tape;
use crate::codec::Compression;
use crate::codec::checksum::masked_crc;
use crate::codec::compress::{Compressor, Stream};
use crate::error::Result;
use crate::protobuf::writer::Buffer;
use crate::record::HEADER_BYTES;

/// What an element is on the tape, and so in the file.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Form {
    /// A count and that many components, each a record.
    Components,
    /// The items of one string.
    Bytes,
    Example,
    SequenceExample,
}

#[derive(Default)]
struct Shard {
    /// Framed records that are not yet compressed.
    pending: Buffer,
    stream: Stream,
}

pub struct ShardWriter {
    packer: Compressor,
    /// The first, and each other that has had an element.
    shards: Vec<Shard>,
    shard_count: usize,
    next_shard: usize,
    pending_bytes: usize,
    piece: Buffer,
}

impl ShardWriter {
    pub fn new(compression: Compression, shard_count: usize) -> Self {
        let shards = vec![Shard::default()];
        Self {
            packer: Compressor::new(compression),
            shards,
            shard_count,
            next_shard: 0,
            pending_bytes: 0,
            piece: Buffer::default(),
        }
    }

    /// Adds the `count` elements on `tape`.
    pub fn push(&mut self, form: Form, mut tape: Tape, count: usize) -> Result<()> {
        match form {
            Form::Bytes => self.deal(count, &mut |out, _| put_record(out, |out| out.raw(tape.items()?.bytes))),
            Form::Components => self.deal(count, &mut |out, _| {
                (0..tape.word()).try_for_each(|_| put_record(out, |out| put_component(out, &mut tape)))
            }),
            Form::Example | Form::SequenceExample => {
                let (rows, is_sequence) = (Rows::read(&mut tape, count)?, form == Form::SequenceExample);
                self.deal(count, &mut |out, row| put_record(out, |out| rows.put_record(out, row, is_sequence)))
            }
        }
    }

    fn deal(&mut self, count: usize, put_element: &mut dyn FnMut(&mut Buffer, usize) -> Result<()>) -> Result<()> {
        for index in 0..count {
            if self.next_shard == self.shards.len() {
                self.shards.push(Shard::default());
            }
            let pending = &mut self.shards[self.next_shard].pending;
            let length_before = pending.0.len();
            put_element(pending, index)?;
            self.pending_bytes += pending.0.len() - length_before;
            self.next_shard = (self.next_shard + 1) % self.shard_count;
        }
        Ok(())
    }

    /// The bytes of records that `take` has yet to hand out, before compression.
    pub fn pending_bytes(&self) -> usize {
        self.pending_bytes
    }

    /// The next bytes of a shard's file. `is_last` ends the file.
    pub fn take(&mut self, index: usize, is_last: bool) -> Result<&[u8]> {
        if index >= self.shards.len() {
            self.shards.resize_with(index + 1, Shard::default);
        }
        let Shard { pending, stream } = &mut self.shards[index];
        self.pending_bytes -= pending.0.len();
        self.packer.pack(&mut self.piece, index, stream, pending, is_last)?;
        // One shard reuses its buffer; many would each keep room for the largest element that they ever had.
        if self.shard_count > 1 {
            *pending = Buffer::default();
        }
        Ok(&self.piece.0)
    }
}

fn put_record(out: &mut Buffer, content: impl FnOnce(&mut Buffer) -> Result<()>) -> Result<()> {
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
