//! Riegeli's framing: a series of chunks, which a block header interrupts at every multiple of 64 KiB.

use std::borrow::Cow;

use highway::{HighwayHash, HighwayHasher, Key};

use crate::error;
use crate::error::Result;
use crate::protobuf::writer::Buffer;

pub const BLOCK_BYTES: u64 = 1 << 16;
const BLOCK_HEADER_BYTES: u64 = 24;
const USABLE_BYTES: u64 = BLOCK_BYTES - BLOCK_HEADER_BYTES;
const CHUNK_HEADER_BYTES: u64 = 40;

/// A part of a file that has been read.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub bytes: &'a [u8],
    pub offset: u64,
}

pub struct ChunkHeader {
    start: u64,
    pub data_size: u64,
    data_hash: u64,
    pub kind: u8,
    pub records: u64,
    pub decoded_size: u64,
}

/// A chunk that is to be written.
pub struct Chunk<'a> {
    pub kind: u8,
    pub records: u64,
    pub decoded_size: u64,
    pub data: &'a [u8],
}

fn hash(bytes: &[u8]) -> u64 {
    const HALF: [u64; 2] = [u64::from_le_bytes(*b"Riegeli/"), u64::from_le_bytes(*b"records\n")];
    HighwayHasher::new(Key([HALF[0], HALF[1], HALF[0], HALF[1]])).hash64(bytes)
}

/// A fuzzer cannot produce valid hashes, and would never reach the parsers behind them, so its build accepts any.
fn has_hash(bytes: &[u8], expected: u64) -> bool {
    cfg!(fuzzing) || hash(bytes) == expected
}

/// Fills in the first word of a header, which is the hash of the others.
fn with_hash<const WORDS: usize>(words: [u64; WORDS]) -> [[u8; 8]; WORDS] {
    let mut header = words.map(u64::to_le_bytes);
    header[0] = hash(header[1..].as_flattened()).to_le_bytes();
    header
}

fn word(bytes: &[u8], index: usize) -> u64 {
    u64::from_le_bytes(bytes.as_chunks().0[index])
}

/// The position that is `length` bytes after `start`, not counting the block headers between them.
fn advance(start: u64, length: u64) -> u64 {
    let headers = length.saturating_add((start + USABLE_BYTES - 1) % BLOCK_BYTES) / USABLE_BYTES;
    start.saturating_add(length).saturating_add(headers * BLOCK_HEADER_BYTES)
}

pub fn header_end(start: u64) -> u64 {
    advance(start, CHUNK_HEADER_BYTES)
}

impl<'a> Part<'a> {
    pub fn end(self) -> u64 {
        self.offset + self.bytes.len() as u64
    }

    fn slice(self, start: u64, length: u64) -> &'a [u8] {
        &self.bytes[(start - self.offset) as usize..][..length as usize]
    }

    fn block_header(self, start: u64) -> Result<&'a [u8]> {
        let header = self.slice(start, BLOCK_HEADER_BYTES);
        if !has_hash(&header[8..], word(header, 0)) {
            return Err(error!(Checksum, "the block header at byte {start} does not match its hash"));
        }
        Ok(header)
    }

    /// Returns `length` bytes from `start` on, without the block headers among them.
    fn content(self, mut start: u64, length: u64) -> Result<Cow<'a, [u8]>> {
        let end = advance(start, length);
        if end - start == length {
            return Ok(Cow::Borrowed(self.slice(start, length)));
        }
        let mut content = Vec::with_capacity(length as usize);
        while start < end {
            if start.is_multiple_of(BLOCK_BYTES) {
                start += self.block_header(start)?.len() as u64;
            }
            let stop = start.next_multiple_of(BLOCK_BYTES).min(end);
            content.extend_from_slice(self.slice(start, stop - start));
            start = stop;
        }
        Ok(Cow::Owned(content))
    }

    /// If `position` is a block boundary in the middle of a chunk, as it is after damage, returns that chunk's end.
    pub fn end_of_interrupted_chunk(self, position: u64) -> Option<u64> {
        let header = position.is_multiple_of(BLOCK_BYTES).then(|| self.block_header(position).ok())??;
        (word(header, 1) != 0).then(|| position + word(header, 2).clamp(BLOCK_HEADER_BYTES + 1, 1 << 48))
    }

    /// The part must reach [`header_end`].
    pub fn chunk_header(self, start: u64) -> Result<ChunkHeader> {
        let header = self.content(start, CHUNK_HEADER_BYTES)?;
        if !has_hash(&header[8..], word(&header, 0)) {
            return Err(error!(Checksum, "a chunk's header does not match its hash"));
        }
        let [data_size, data_hash, kind_and_records, decoded_size] = [1, 2, 3, 4].map(|index| word(&header, index));
        Ok(ChunkHeader {
            start,
            data_size,
            data_hash,
            kind: kind_and_records as u8,
            records: kind_and_records >> 8,
            decoded_size,
        })
    }

    /// The part must reach the chunk's end.
    pub fn chunk_data(self, header: &ChunkHeader) -> Result<Cow<'a, [u8]>> {
        let data = self.content(header_end(header.start), header.data_size)?;
        if !has_hash(&data, header.data_hash) {
            return Err(error!(
                Checksum,
                "a chunk does not match its hash: the file was damaged on disk or in transfer"
            ));
        }
        Ok(data)
    }
}

impl ChunkHeader {
    /// A chunk is padded to one byte for each record, and never ends inside or just after a block header.
    pub fn end(&self) -> u64 {
        let padded = self.start + self.records;
        let into_block = padded % BLOCK_BYTES;
        let padding =
            if (1..=BLOCK_HEADER_BYTES).contains(&into_block) { BLOCK_HEADER_BYTES + 1 - into_block } else { 0 };
        advance(header_end(self.start), self.data_size).max(padded + padding)
    }
}

/// The size of the data of a chunk that starts at `start` and ends at the next block boundary that it can reach.
pub fn padding_length(start: u64) -> usize {
    let end = header_end(start);
    (end.next_multiple_of(BLOCK_BYTES) - end) as usize
}

impl Chunk<'_> {
    /// Appends the chunk and the block headers that interrupt it. `position` is the length of the file so far.
    pub fn write(&self, out: &mut Buffer, position: &mut u64) -> Result<()> {
        let Self { kind, records, decoded_size, data } = *self;
        let (start, data_size, data_hash) = (*position, data.len() as u64, hash(data));
        let end = ChunkHeader { start, data_size, data_hash, kind, records, decoded_size }.end();
        let header = with_hash([0, data_size, data_hash, records << 8 | u64::from(kind), decoded_size]);
        out.reserve((end - start) as usize)?;
        let mut parts = [header.as_flattened(), data];
        while *position < end {
            if position.is_multiple_of(BLOCK_BYTES) {
                out.0.extend_from_slice(with_hash([0, *position - start, end - *position]).as_flattened());
                *position += BLOCK_HEADER_BYTES;
            }
            let stop = position.next_multiple_of(BLOCK_BYTES).min(end);
            let filled = out.0.len() + (stop - *position) as usize;
            for part in &mut parts {
                let (now, later) = part.split_at(part.len().min(filled - out.0.len()));
                out.0.extend_from_slice(now);
                *part = later;
            }
            // What remains is the chunk's padding.
            out.0.resize(filled, 0);
            *position = stop;
        }
        Ok(())
    }
}
