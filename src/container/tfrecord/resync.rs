//! Finds the next valid record after a damaged header, in time linear in the file.

use super::framing::{FRAME_BYTES, HEADER_BYTES, Header, data_is_valid, find_header};
use super::stream::Stream;
use crate::error::Result;
use crate::source::Host;

/// Damage up to this long stays in the window, to see whether it is exactly one record.
const RETAINED_BYTES: usize = 4 << 20;
/// Data can be full of false headers. The bytes checksummed for them are limited to this plus four times the offset.
const WASTE_ALLOWANCE: u64 = 64 << 20;

/// What lay between the damage and the next valid record.
#[derive(PartialEq, Eq)]
pub enum Gap {
    OneRecord,
    Unknown,
    /// No valid record follows.
    ToEndOfFile,
}

/// Searches one file for valid records.
pub struct Resync {
    record_limit: u64,
    /// The offset at which the search stops.
    search_limit: u64,
    /// The bytes that were checksummed for headers that proved false.
    wasted: u64,
}

impl Resync {
    pub fn new(record_limit: u64, search_limit: u64) -> Self {
        Self { record_limit, search_limit, wasted: 0 }
    }

    /// Moves past the record at the start of the window, whose header is damaged.
    pub async fn skip_damaged_header(&mut self, host: &Host, stream: &mut Stream) -> Result<Gap> {
        let Some(header) = Header::at_start_of(&stream.window) else { return Ok(Gap::ToEndOfFile) };
        if let Some(length) = header.corrected_length()
            && self.holds_record(host, stream, 0, length).await?
        {
            stream.consume(length as usize + FRAME_BYTES);
            return Ok(Gap::OneRecord);
        }
        let start = stream.offset;
        let Some(at) = self.search(host, stream, 1).await? else { return Ok(Gap::ToEndOfFile) };
        let gap = stream.offset - start + at as u64;
        let one_record = gap >= FRAME_BYTES as u64
            && (header.half_agrees_with(gap - FRAME_BYTES as u64)
                || (stream.offset == start && data_is_valid(&stream.window[HEADER_BYTES..at])));
        stream.consume(at);
        Ok(if one_record { Gap::OneRecord } else { Gap::Unknown })
    }

    /// Moves to the first valid record from here on.
    pub async fn find_record(&mut self, host: &Host, stream: &mut Stream) -> Result<Gap> {
        let Some(at) = self.search(host, stream, 0).await? else { return Ok(Gap::ToEndOfFile) };
        stream.consume(at);
        Ok(Gap::Unknown)
    }

    /// Returns the position in the window of the first valid record at or after `at`.
    async fn search(&mut self, host: &Host, stream: &mut Stream, mut at: usize) -> Result<Option<usize>> {
        while stream.offset < self.search_limit && stream.fill(host, at + HEADER_BYTES).await? {
            match find_header(&stream.window[at..]) {
                Some((distance, header)) => {
                    at += distance;
                    if self.holds_record(host, stream, at, header.length).await? {
                        return Ok(Some(at));
                    }
                    at += 1;
                }
                None => at = stream.window.len() - (HEADER_BYTES - 1),
            }
            if at > RETAINED_BYTES {
                stream.consume(std::mem::take(&mut at));
            }
        }
        Ok(None)
    }

    async fn holds_record(&mut self, host: &Host, stream: &mut Stream, at: usize, length: u64) -> Result<bool> {
        let exhausted = self.wasted > WASTE_ALLOWANCE + 4 * (stream.offset + at as u64);
        if exhausted || length > self.record_limit || stream.remaining().is_some_and(|remaining| length > remaining) {
            return Ok(false);
        }
        let end = at + length as usize + FRAME_BYTES;
        if !stream.fill(host, end).await? {
            return Ok(false);
        }
        let valid = data_is_valid(&stream.window[at + HEADER_BYTES..end]);
        self.wasted += if valid { 0 } else { length };
        Ok(valid)
    }
}
