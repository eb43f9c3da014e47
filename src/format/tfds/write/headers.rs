//! Reads what TFDS must be told of a picture or a sound from the start of its file.

use crate::tensor::DType;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Header {
    Picture { dtype: DType, channels: u8, height: Option<u64>, width: Option<u64> },
    Wav { channels: u16, sample_rate: u32 },
}

impl Header {
    /// It is `None` unless TFDS can decode the file. It cannot decode a GIF or a WebP picture, for example, because
    /// TensorFlow gives those a dimension for their frames.
    pub fn of(file: &[u8]) -> Option<Self> {
        match file {
            [0x89, b'P', b'N', b'G', b'\r', b'\n', ..] => png(file),
            [0xff, 0xd8, 0xff, ..] => jpeg(file),
            [b'B', b'M', _, _, _, _, 0, 0, 0, 0, ..] => bmp(file),
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'A', b'V', b'E', chunks @ ..] => wav(chunks),
            _ => None,
        }
    }

    /// What two files have in common, if one feature can hold both.
    pub fn merge(self, other: Self) -> Option<Self> {
        match (self, other) {
            (Self::Picture { dtype, channels, height, width }, Self::Picture { height: h, width: w, .. }) => {
                let (height, width) = (height.filter(|_| height == h), width.filter(|_| width == w));
                (other == Self::Picture { dtype, channels, height: h, width: w }).then_some(Self::Picture {
                    dtype,
                    channels,
                    height,
                    width,
                })
            }
            _ => (self == other).then_some(self),
        }
    }

    fn picture(dtype: DType, channels: u8, height: u32, width: u32) -> Option<Self> {
        Some(Self::Picture { dtype, channels, height: Some(height.into()), width: Some(width.into()) })
    }
}

fn bytes_at<const N: usize>(file: &[u8], at: usize) -> Option<[u8; N]> {
    file.get(at..)?.first_chunk().copied()
}

fn png(file: &[u8]) -> Option<Header> {
    let word = |at| bytes_at(file, at).map(u32::from_be_bytes);
    let [depth, color_type] = bytes_at(file, 24)?;
    let channels = match color_type {
        0 => 1,
        2 => 3,
        3 => 3 + u8::from(has_transparent_palette(file)),
        4 => 2,
        6 => 4,
        _ => return None,
    };
    Header::picture(if depth == 16 { DType::UINT16 } else { DType::UINT8 }, channels, word(20)?, word(16)?)
}

fn has_transparent_palette(png: &[u8]) -> bool {
    let mut at = 8_usize;
    while let (Some(length), Some(name)) = (bytes_at(png, at), bytes_at::<4>(png, at.saturating_add(4))) {
        if matches!(&name, b"tRNS" | b"IDAT") {
            return &name == b"tRNS";
        }
        at = at.saturating_add(12).saturating_add(u32::from_be_bytes(length) as usize);
    }
    false
}

fn jpeg(file: &[u8]) -> Option<Header> {
    let (half_word, mut at) = (|at| bytes_at(file, at).map(u16::from_be_bytes), 2);
    loop {
        match *file.get(at..)? {
            // TensorFlow gives a CMYK picture as RGB.
            [0xff, 0xc0..=0xc2 | 0xc9 | 0xca, _, _, 8, _, _, _, _, components @ (1 | 3 | 4), ..] => {
                let (height, width) = (half_word(at + 5)?, half_word(at + 7)?);
                return Header::picture(DType::UINT8, components.min(3), height.into(), width.into());
            }
            [0xff, 0xda, ..] => return None,
            [0xff, 0xc0..=0xcf | 0xdb..=0xfe, ..] => at += 2 + usize::from(half_word(at + 2)?),
            // A decoder passes over padding between the segments.
            _ => at += 1,
        }
    }
}

/// TensorFlow decodes only uncompressed pixels, and ignores a palette.
fn bmp(file: &[u8]) -> Option<Header> {
    let size = |at| bytes_at(file, at).map(|bytes| i32::from_le_bytes(bytes).unsigned_abs());
    let [bits @ (24 | 32), 0, 0, 0, 0, 0] = bytes_at(file, 28)? else { return None };
    Header::picture(DType::UINT8, bits / 8, size(22)?, size(18)?)
}

/// Only integer samples are taken.
fn wav(mut chunks: &[u8]) -> Option<Header> {
    while !chunks.starts_with(b"fmt ") {
        let length = u32::from_le_bytes(bytes_at(chunks, 4)?) as usize;
        chunks = chunks.get(length.checked_add(8 + length % 2)?..)?;
    }
    let [1, 0] = bytes_at(chunks, 8)? else { return None };
    let (channels, sample_rate) = (bytes_at(chunks, 10)?, bytes_at(chunks, 12)?);
    Some(Header::Wav { channels: u16::from_le_bytes(channels), sample_rate: u32::from_le_bytes(sample_rate) })
}
