//! Decompresses the records of a chunk.

use std::borrow::Cow;
use std::io::Read;

use prost::encoding::decode_varint;
use zrip_decode::context::DecompressContext;

use crate::framing::ChunkHeader;
use crate::{Problem, Result, problem};

const MAX_VARINT_BYTES: u64 = 10;

/// Records, one after another.
#[derive(Default)]
pub struct Records {
    pub bytes: Vec<u8>,
    pub ends: Vec<u32>,
}

impl Records {
    pub fn get(&self, index: usize) -> &[u8] {
        &self.bytes[index.checked_sub(1).map_or(0, |before| self.ends[before] as usize)..self.ends[index] as usize]
    }

    pub fn truncate(&mut self, count: usize) {
        self.ends.truncate(count);
        self.bytes.truncate(self.ends.last().map_or(0, |end| *end as usize));
    }
}

/// Keeps its buffers, because a file often has one chunk for each record.
#[derive(Default)]
pub struct Decoder {
    zstd: DecompressContext,
    sizes: Vec<u8>,
}

fn malformed() -> Problem {
    problem("malformed", "a chunk's content does not agree with its header")
}

pub fn compression_name(data: &[u8]) -> Option<&'static str> {
    [(0, "none"), (b'b', "brotli"), (b'z', "zstd"), (b's', "snappy")]
        .into_iter()
        .find_map(|(code, name)| (data.first() == Some(&code)).then_some(name))
}

impl Decoder {
    /// Appends the chunk's records. After an error, `records` may end with some of them.
    pub fn decode(&mut self, header: &ChunkHeader, data: &[u8], records: &mut Records) -> Result<()> {
        let compression =
            compression_name(data).ok_or_else(|| problem("unsupported", "a chunk has an unknown compression"))?;
        let mut rest = &data[1..];
        let sizes_length = decode_varint(&mut rest).ok().and_then(|length| usize::try_from(length).ok());
        let (sizes, values) = sizes_length.and_then(|length| rest.split_at_checked(length)).ok_or_else(malformed)?;
        self.sizes.clear();
        decompress(compression, sizes, header.records * MAX_VARINT_BYTES, &mut self.zstd, &mut self.sizes)?;
        let mut end = records.bytes.len() as u64;
        decompress(compression, values, header.decoded_size, &mut self.zstd, &mut records.bytes)?;
        let mut sizes = &self.sizes[..];
        for _ in 0..header.records {
            end = end.saturating_add(decode_varint(&mut sizes).map_err(|_| malformed())?);
            records.ends.try_reserve(1).map_err(|_| out_of_memory())?;
            records.ends.push(end as u32);
        }
        if end == records.bytes.len() as u64 && sizes.is_empty() { Ok(()) } else { Err(malformed()) }
    }
}

fn out_of_memory() -> Problem {
    problem("limit", "a chunk does not fit in WebAssembly's memory")
}

/// Appends to `output`, and never decompresses much more than `max_length` bytes.
fn decompress(
    compression: &str,
    mut input: &[u8],
    max_length: u64,
    zstd: &mut DecompressContext,
    output: &mut Vec<u8>,
) -> Result<()> {
    let length =
        if compression == "none" { input.len() as u64 } else { decode_varint(&mut input).map_err(|_| malformed())? };
    let length = usize::try_from(length).ok().filter(|_| length <= max_length).ok_or_else(malformed)?;
    let start = output.len();
    output.try_reserve(length).map_err(|_| out_of_memory())?;
    output.resize(start + length, 0);
    let room = &mut output[start..];
    let is_exact = match compression {
        "zstd" => zstd.decompress_to_slice(&with_supported_window(input)?, room).is_ok_and(|written| written == length),
        "brotli" => read_exactly(brotli_decompressor::Decompressor::new(input, 4096), room),
        "snappy" => snap::raw::Decoder::new().decompress(input, room) == Ok(length),
        _ => read_exactly(input, room),
    };
    if is_exact {
        Ok(())
    } else {
        Err(problem("malformed", format!("a chunk's {compression} data does not decompress to its stated size")))
    }
}

/// zstd allows a window of 2³¹ bytes, but in WebAssembly zrip refuses a frame that declares more than 2³⁰. The window
/// does not matter when a whole frame is decompressed into one buffer, so such a frame is given the smaller one.
fn with_supported_window(frame: &[u8]) -> Result<Cow<'_, [u8]>> {
    const SINGLE_SEGMENT: u8 = 0x20;
    const WINDOW_POSITION: usize = 5;
    let window_log = |descriptor: u8| 10 + (descriptor >> 3);
    match *frame {
        [0x28, 0xb5, 0x2f, 0xfd, flags, window, ..] if flags & SINGLE_SEGMENT == 0 && window_log(window) == 31 => {
            let mut copy = Vec::new();
            copy.try_reserve_exact(frame.len()).map_err(|_| out_of_memory())?;
            copy.extend_from_slice(frame);
            copy[WINDOW_POSITION] = window - (1 << 3);
            Ok(Cow::Owned(copy))
        }
        _ => Ok(Cow::Borrowed(frame)),
    }
}

fn read_exactly(mut reader: impl Read, room: &mut [u8]) -> bool {
    reader.read_exact(room).is_ok() && reader.read(&mut [0]).is_ok_and(|extra| extra == 0)
}
