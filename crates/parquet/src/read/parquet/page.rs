//! Checks and decompresses one page, and counts the rows that start in it.

use bytes::Bytes;
use parquet::basic::Encoding;
use parquet::column::page::Page;
use tfdata_columnar::{Code, Failure};

use super::page_header::{PageHeader, varint};
use crate::read::codecs::{Codec, check_expansion};
use crate::read::{Result, malformed};

/// The numbers of the structs that a header has for each type of page. `parquet.thrift` defines their fields.
const DATA: usize = 5;
const DICTIONARY: usize = 7;
const DATA_V2: usize = 8;

impl PageHeader {
    pub fn stored_size(&self) -> Result<u64> {
        self.count(Self::TOP, 3).map(u64::from)
    }

    /// The number of values, with the nulls. It is `None` unless this is a page of data.
    pub fn values(&self) -> Result<Option<u32>> {
        self.owner().filter(|owner| *owner != DICTIONARY).map(|owner| self.count(owner, 1)).transpose()
    }

    /// Returns `None` for a type of page that holds no values.
    pub fn page(&self, stored: Bytes, codec: Option<Codec>, limit: u64) -> Result<Option<Page>> {
        if self.get(Self::TOP, 4).is_some_and(|crc| crc as u32 != crc32fast::hash(&stored)) {
            return Err(Failure::new(Code::Checksum, "the page does not match its checksum"));
        }
        let Some(owner) = self.owner() else { return Ok(None) };
        let num_values = self.count(owner, 1)?;
        Ok(Some(match owner {
            DATA => Page::DataPage {
                buf: self.expand(stored, 0, codec, limit)?,
                num_values,
                encoding: self.encoding(DATA, 2)?,
                def_level_encoding: self.encoding(DATA, 3)?,
                rep_level_encoding: self.encoding(DATA, 4)?,
                statistics: None,
            },
            DICTIONARY => {
                let buf = self.expand(stored, 0, codec, limit)?;
                if u64::from(num_values) > 8 * buf.len() as u64 + 1 {
                    return Err(malformed("the dictionary page is too short for the values that it claims"));
                }
                Page::DictionaryPage { buf, num_values, encoding: self.encoding(DICTIONARY, 2)?, is_sorted: false }
            }
            _ => {
                let (definitions, repetitions) = (self.count(DATA_V2, 5)?, self.count(DATA_V2, 6)?);
                let codec = codec.filter(|_| self.get(DATA_V2, 7) != Some(0));
                Page::DataPageV2 {
                    buf: self.expand(stored, (definitions + repetitions) as usize, codec, limit)?,
                    num_values,
                    encoding: self.encoding(DATA_V2, 4)?,
                    num_nulls: self.count(DATA_V2, 2)?,
                    num_rows: self.count(DATA_V2, 3)?,
                    def_levels_byte_len: definitions,
                    rep_levels_byte_len: repetitions,
                    is_compressed: false,
                    statistics: None,
                }
            }
        }))
    }

    /// The first `levels` bytes are never compressed.
    fn expand(&self, stored: Bytes, levels: usize, codec: Option<Codec>, limit: u64) -> Result<Bytes> {
        let size = self.count(Self::TOP, 2)? as usize;
        if levels > stored.len().min(size) {
            return Err(invalid_header());
        }
        let Some(codec) = codec else { return Ok(stored) };
        check_expansion("the page", size as u64, limit)?;
        let mut page = stored[..levels].to_vec();
        codec.append(&stored[levels..], size - levels, &mut page)?;
        Ok(page.into())
    }

    fn owner(&self) -> Option<usize> {
        match self.get(Self::TOP, 1)? {
            0 => Some(DATA),
            2 => Some(DICTIONARY),
            3 => Some(DATA_V2),
            _ => None,
        }
    }

    fn count(&self, owner: usize, field: usize) -> Result<u32> {
        self.get(owner, field).and_then(|number| number.try_into().ok()).ok_or_else(invalid_header)
    }

    fn encoding(&self, owner: usize, field: usize) -> Result<Encoding> {
        let number = self.count(owner, field)?;
        let known = Encoding::VARIANTS.iter().copied().find(|encoding| *encoding as u32 == number);
        known.ok_or_else(|| malformed(format!("the page has the unknown encoding {number}")))
    }
}

pub fn invalid_header() -> Failure {
    malformed("the header of the page is damaged")
}

/// The number of rows that start in a page of data, and whether its first value starts one.
pub fn rows_in(page: &Page, max_repetition: i16) -> Result<(u64, bool)> {
    let values = u64::from(page.num_values());
    let levels = match page {
        _ if max_repetition == 0 || values == 0 => return Ok((values, values > 0)),
        Page::DataPageV2 { buf, rep_levels_byte_len, .. } => buf.get(..*rep_levels_byte_len as usize),
        Page::DataPage { buf, rep_level_encoding: Encoding::RLE, .. } => {
            buf.split_first_chunk().and_then(|(length, rest)| rest.get(..u32::from_le_bytes(*length) as usize))
        }
        _ => return Err(Failure::new(Code::Unsupported, "lists in the obsolete encoding BIT_PACKED cannot be read")),
    };
    let width = (i16::BITS - max_repetition.leading_zeros()) as usize;
    let counted = levels.and_then(|levels| count_zeros(levels, width, values));
    counted.ok_or_else(|| malformed("the repetition levels of the page are damaged"))
}

/// The levels are runs of one value, mixed with groups of eight values that take `width` bits each.
fn count_zeros(mut levels: &[u8], width: usize, mut left: u64) -> Option<(u64, bool)> {
    let (mut zeros, mut first_is_zero) = (0, None);
    while left > 0 {
        let header = varint(&mut levels)?;
        if header & 1 == 0 {
            let is_zero = levels.split_off(..width.div_ceil(8))?.iter().all(|byte| *byte == 0);
            let length = left.min(header >> 1);
            first_is_zero = first_is_zero.or((length > 0).then_some(is_zero));
            (zeros, left) = (zeros + if is_zero { length } else { 0 }, left - length);
            continue;
        }
        for _ in 0..(header >> 1).min(left.div_ceil(8)) {
            // Some writers leave out the padding of the last group.
            let (length, available) = (left.min(8) as usize, width.min(levels.len()));
            let bytes = levels.split_off(..available).filter(|bytes| 8 * bytes.len() >= length * width)?;
            let group = bytes.iter().rev().fold(0_u128, |group, byte| group << 8 | u128::from(*byte));
            let is_zero = |position: &usize| group >> (position * width) & ((1 << width) - 1) == 0;
            first_is_zero = first_is_zero.or(Some(is_zero(&0)));
            (zeros, left) = (zeros + (0..length).filter(is_zero).count() as u64, left - length as u64);
        }
    }
    Some((zeros, first_is_zero?))
}
