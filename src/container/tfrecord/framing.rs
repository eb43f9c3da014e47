//! A record's frame: `u64 length | masked CRC of the length | data | masked CRC of the data`.

use crate::codec::checksum::masked_crc;

/// A record's length and the checksum of that length.
pub const HEADER_BYTES: usize = 12;
/// The checksum of a record's data.
pub const FOOTER_BYTES: usize = 4;
pub const FRAME_BYTES: usize = HEADER_BYTES + FOOTER_BYTES;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Header {
    pub length: u64,
    checksum: u32,
}

impl Header {
    #[inline]
    pub fn at_start_of(bytes: &[u8]) -> Option<Self> {
        let (length, rest) = bytes.split_first_chunk()?;
        Some(Self { length: u64::from_le_bytes(*length), checksum: u32::from_le_bytes(*rest.first_chunk()?) })
    }

    #[inline]
    pub fn of(length: u64) -> Self {
        Self { length, checksum: masked_crc(&length.to_le_bytes()) }
    }

    #[inline]
    pub fn is_valid(self) -> bool {
        self == Self::of(self.length)
    }

    /// The true length, if no more than one byte of the header is damaged.
    ///
    /// This avoids a search for the next header, which could stop inside a record that itself contains records.
    pub fn corrected_length(self) -> Option<u64> {
        let wrong_checksum_bytes = (self.checksum ^ Self::of(self.length).checksum).to_le_bytes();
        if wrong_checksum_bytes.iter().filter(|byte| **byte != 0).count() <= 1 {
            return Some(self.length);
        }
        let changes = (0..8).flat_map(|byte| (1..=0xff_u64).map(move |change| change << (8 * byte)));
        let mut lengths = changes.map(|change| self.length ^ change).filter(|length| length >> 32 == 0);
        lengths.find(|length| Self::of(*length).checksum == self.checksum)
    }

    /// Whether either half of this damaged header is that of a record of `length` bytes.
    pub fn half_agrees_with(self, length: u64) -> bool {
        self.length == length || self.checksum == Self::of(length).checksum
    }
}

/// Whether a record's data, followed by its footer, matches that footer.
#[inline]
pub fn data_is_valid(data_and_footer: &[u8]) -> bool {
    data_and_footer.split_last_chunk().is_some_and(|(data, footer)| masked_crc(data) == u32::from_le_bytes(*footer))
}

/// The first valid header in `bytes`, and its position.
pub fn find_header(bytes: &[u8]) -> Option<(usize, Header)> {
    // No record of 4 GiB can be read, so the high half of the length must be zero. That rules out most places quickly.
    let places = bytes.windows(HEADER_BYTES).enumerate().filter(|(_, place)| place[4..8] == [0; 4]);
    places.filter_map(|(at, place)| Some((at, Header::at_start_of(place)?))).find(|(_, header)| header.is_valid())
}
