//! Decompresses the records of a chunk.

use std::ops::Range;
use std::rc::Rc;

use prost::encoding::decode_varint;

use super::framing::ChunkHeader;
use crate::error;
use crate::error::{Error, Result};
use crate::source::Codecs;

const MAX_VARINT_BYTES: u64 = 10;

/// Records, one after another.
#[derive(Default)]
pub struct Records {
    pub bytes: Vec<u8>,
    pub ends: Vec<u32>,
}

impl Records {
    pub fn span(&self, index: usize) -> Option<Range<usize>> {
        Some(index.checked_sub(1).map_or(0, |before| self.ends[before] as usize)..*self.ends.get(index)? as usize)
    }

    pub fn get(&self, index: usize) -> &[u8] {
        &self.bytes[self.span(index).unwrap_or_default()]
    }

    pub fn truncate(&mut self, count: usize) {
        self.ends.truncate(count);
        self.bytes.truncate(self.ends.last().map_or(0, |end| *end as usize));
    }
}

/// Keeps its buffers, because a file often has one chunk for each record.
pub struct Decoder {
    codecs: Rc<dyn Codecs>,
    sizes: Vec<u8>,
}

fn malformed() -> Error {
    error!(Malformed, "a chunk's content does not agree with its header")
}

pub fn compression_name(data: &[u8]) -> Option<&'static str> {
    [(0, "none"), (b'b', "brotli"), (b'z', "zstd"), (b's', "snappy")]
        .into_iter()
        .find_map(|(code, name)| (data.first() == Some(&code)).then_some(name))
}

impl Decoder {
    pub fn new(codecs: Rc<dyn Codecs>) -> Self {
        Self { codecs, sizes: Vec::new() }
    }

    /// Appends the chunk's records. After an error, `records` may end with some of them.
    pub fn decode(&mut self, header: &ChunkHeader, data: &[u8], records: &mut Records) -> Result<()> {
        compression_name(data).ok_or_else(|| error!(Unsupported, "a chunk has an unknown compression"))?;
        let mut rest = &data[1..];
        let sizes_length = decode_varint(&mut rest).ok().and_then(|length| usize::try_from(length).ok());
        let (sizes, values) = sizes_length.and_then(|length| rest.split_at_checked(length)).ok_or_else(malformed)?;
        self.sizes.clear();
        decompress(data[0], sizes, header.records * MAX_VARINT_BYTES, &*self.codecs, &mut self.sizes)?;
        let mut end = records.bytes.len() as u64;
        decompress(data[0], values, header.decoded_size, &*self.codecs, &mut records.bytes)?;
        let mut sizes = &self.sizes[..];
        for _ in 0..header.records {
            end = end.saturating_add(decode_varint(&mut sizes).map_err(|_| malformed())?);
            records.ends.try_reserve(1)?;
            records.ends.push(end as u32);
        }
        if end == records.bytes.len() as u64 && sizes.is_empty() { Ok(()) } else { Err(malformed()) }
    }
}

/// Appends to `output`, and never decompresses much more than `max_length` bytes.
fn decompress(codec: u8, mut input: &[u8], max_length: u64, codecs: &dyn Codecs, output: &mut Vec<u8>) -> Result<()> {
    let length = if codec == 0 { input.len() as u64 } else { decode_varint(&mut input).map_err(|_| malformed())? };
    let length = usize::try_from(length).ok().filter(|_| length <= max_length).ok_or_else(malformed)?;
    let start = output.len();
    output.try_reserve(length)?;
    if codec == 0 {
        output.extend_from_slice(input);
        return Ok(());
    }
    output.resize(start + length, 0);
    let is_exact = match codec {
        b's' => snap::raw::Decoder::new().decompress(input, &mut output[start..]) == Ok(length),
        _ => codecs.decompress(codec, input, &mut output[start..])?,
    };
    let name = compression_name(&[codec]).unwrap_or_default();
    if is_exact {
        Ok(())
    } else {
        Err(error!(Malformed, "a chunk's {name} data does not decompress to its stated size"))
    }
}
