//! Writes protobuf's wire format in place, for the loops that cannot afford to build a message for each record.

use prost::encoding::encoded_len_varint;

use crate::error::Result;
use crate::short_slices;

/// Room left after a large value for the few bytes that follow it.
const SPARE_BYTES: usize = 256;
/// Doubling a buffer beyond this would run out of WebAssembly's memory long before the data does.
const MAX_GROWTH_BYTES: usize = 16 << 20;

#[derive(Default)]
pub struct Buffer(pub Vec<u8>);

impl Buffer {
    /// Fails, where `Vec` would abort, when memory runs out.
    #[inline]
    pub fn reserve(&mut self, length: usize) -> Result<()> {
        let needed = length + SPARE_BYTES;
        if self.0.capacity() - self.0.len() < needed {
            self.0.try_reserve_exact(needed + self.0.len().min(MAX_GROWTH_BYTES))?;
        }
        Ok(())
    }

    #[inline]
    pub fn raw(&mut self, bytes: &[u8]) -> Result<()> {
        self.reserve(bytes.len())?;
        self.0.extend_from_slice(bytes);
        Ok(())
    }

    /// prost's `encode_varint` writes each byte through `BufMut`, which slows the writing of small records.
    #[inline(always)]
    pub fn varint(&mut self, mut value: u64) {
        while value >= 0x80 {
            self.0.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.0.push(value as u8);
    }

    /// An integer field, left out where it is 0.
    #[inline]
    pub fn integer(&mut self, field: u8, value: u64) {
        if value != 0 {
            self.0.push(field << 3);
            self.varint(value);
        }
    }

    pub fn bytes(&mut self, field: u8, bytes: &[u8]) -> Result<()> {
        self.0.push(field << 3 | 2);
        self.varint(bytes.len() as u64);
        self.reserve(bytes.len())?;
        short_slices::append(&mut self.0, bytes)
    }

    /// A length-delimited field. A good `estimate` of its length saves moving the content afterwards.
    #[inline]
    pub fn nested(&mut self, field: u8, estimate: usize, content: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.0.push(field << 3 | 2);
        let gap_start = self.0.len();
        self.varint(estimate as u64);
        let content_start = self.0.len();
        content(self)?;
        self.fill_in_length(gap_start, content_start);
        Ok(())
    }

    /// Writes the length of the content into the gap before it, and moves the content if the gap has the wrong size.
    #[inline]
    pub fn fill_in_length(&mut self, gap_start: usize, content_start: usize) {
        match self.0.len() - content_start {
            length @ ..0x80 if content_start == gap_start + 1 => self.0[gap_start] = length as u8,
            length => self.fill_in_any_length(gap_start, content_start, length),
        }
    }

    fn fill_in_any_length(&mut self, gap_start: usize, content_start: usize, length: usize) {
        let gap_end = gap_start + encoded_len_varint(length as u64);
        if gap_end != content_start {
            self.0.resize(gap_end.max(content_start) + length, 0);
            self.0.copy_within(content_start..content_start + length, gap_end);
            self.0.truncate(gap_end + length);
        }
        for (index, byte) in self.0[gap_start..gap_end].iter_mut().enumerate() {
            *byte = (length >> (7 * index)) as u8 | 0x80;
        }
        self.0[gap_end - 1] &= 0x7f;
    }
}

/// Encodes a varint in `room`, and returns the part that it takes.
#[inline(always)]
pub fn varint_of(value: u64, room: &mut [u8; 10]) -> &[u8] {
    let length = encoded_len_varint(value);
    for (index, byte) in room.iter_mut().enumerate() {
        *byte = (value >> (7 * index)) as u8 | 0x80;
    }
    room[length - 1] &= 0x7f;
    &room[..length]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_nested_field_is_what_prost_writes_whatever_the_estimate() {
        let sizes = [0, 1, 127, 128, 16_383, 16_384, 2_097_152];
        for length in sizes {
            let content: Vec<u8> = (0..length).map(|at| at as u8).collect();
            let mut expected = vec![7];
            prost::encoding::bytes::encode(3, &content, &mut expected);
            for estimate in sizes {
                let mut buffer = Buffer(vec![7]);
                buffer.nested(3, estimate, |inner| inner.raw(&content)).unwrap();
                assert!(buffer.0 == expected, "length {length}, estimate {estimate}");
            }
        }
    }
}
