//! Finds the next sound record after a damaged header, in time linear in the file.

use super::HEADER_BYTES;
use super::framing::{FRAME_BYTES, Header, data_is_sound, find_header};
use super::stream::Stream;
use crate::error::Result;
use crate::host::Host;

/// Damage up to this long stays in the window, to see whether it is exactly one record.
const HELD_BYTES: usize = 4 << 20;
/// How much may be checksummed in vain, beyond four times the way gone. Data can be full of false headers.
const SPARE_EFFORT: u64 = 64 << 20;

/// What lay between the damage and the next sound record.
#[derive(PartialEq, Eq)]
pub enum Gap {
    OneRecord,
    Unknown,
    /// No sound record follows.
    Endless,
}

/// Searches one file, and keeps the account of its effort.
pub struct Resync {
    record_limit: u64,
    /// The offset at which it gives up.
    horizon: u64,
    wasted: u64,
}

impl Resync {
    pub fn new(record_limit: u64, horizon: u64) -> Self {
        Self { record_limit, horizon, wasted: 0 }
    }

    /// Moves past the record at the start of the window, whose header is damaged.
    pub async fn pass_damaged_header(&mut self, host: &Host, stream: &mut Stream) -> Result<Gap> {
        let Some(header) = Header::at_start_of(&stream.window) else { return Ok(Gap::Endless) };
        if let Some(length) = header.mended_length()
            && self.holds_record(host, stream, 0, length).await?
        {
            stream.consume(length as usize + FRAME_BYTES);
            return Ok(Gap::OneRecord);
        }
        let start = stream.offset;
        let Some(at) = self.search(host, stream, 1).await? else { return Ok(Gap::Endless) };
        let gap = stream.offset - start + at as u64;
        let one_record = gap >= FRAME_BYTES as u64
            && (header.half_agrees_with(gap - FRAME_BYTES as u64)
                || (stream.offset == start && data_is_sound(&stream.window[HEADER_BYTES..at])));
        stream.consume(at);
        Ok(if one_record { Gap::OneRecord } else { Gap::Unknown })
    }

    /// Moves to the first sound record from here on.
    pub async fn find_record(&mut self, host: &Host, stream: &mut Stream) -> Result<Gap> {
        let Some(at) = self.search(host, stream, 0).await? else { return Ok(Gap::Endless) };
        stream.consume(at);
        Ok(Gap::Unknown)
    }

    /// Where in the window the first sound record from `at` on stands.
    async fn search(&mut self, host: &Host, stream: &mut Stream, mut at: usize) -> Result<Option<usize>> {
        while stream.offset < self.horizon && stream.fill(host, at + HEADER_BYTES).await? {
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
            if at > HELD_BYTES {
                stream.consume(std::mem::take(&mut at));
            }
        }
        Ok(None)
    }

    async fn holds_record(&mut self, host: &Host, stream: &mut Stream, at: usize, length: u64) -> Result<bool> {
        let spent = self.wasted > SPARE_EFFORT + 4 * (stream.offset + at as u64);
        if spent || length > self.record_limit || stream.remaining().is_some_and(|remaining| length > remaining) {
            return Ok(false);
        }
        let end = at + length as usize + FRAME_BYTES;
        if !stream.fill(host, end).await? {
            return Ok(false);
        }
        let sound = data_is_sound(&stream.window[at + HEADER_BYTES..end]);
        self.wasted += if sound { 0 } else { length };
        Ok(sound)
    }
}
