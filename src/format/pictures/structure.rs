//! Checks that a JPEG or PNG file is whole, without decoding its pixels.

use crate::bail;
use crate::codec::checksum::gzip_crc;
use crate::error::Result;

const PNG_SIGNATURE_BYTES: usize = 8;
/// The length, the type and the checksum of a chunk.
const PNG_CHUNK_BYTES: usize = 12;

const START_OF_IMAGE: u8 = 0xd8;
const END_OF_IMAGE: u8 = 0xd9;
const START_OF_SCAN: u8 = 0xda;

pub fn check_png(bytes: &[u8]) -> Result<()> {
    let word = |at: usize| u32::from_be_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]]);
    let (mut at, mut has_pixels) = (PNG_SIGNATURE_BYTES, false);
    while at + PNG_CHUNK_BYTES <= bytes.len() {
        let name = str::from_utf8(&bytes[at + 4..at + 8]).ok();
        let name = name.filter(|name| name.bytes().all(|byte| byte.is_ascii_alphabetic()));
        let Some(name) = name.filter(|name| at > PNG_SIGNATURE_BYTES || *name == "IHDR") else {
            bail!(Malformed, "the PNG picture has no valid chunk at byte {at}");
        };
        let end = (at + PNG_CHUNK_BYTES).saturating_add(word(at) as usize);
        if end > bytes.len() {
            break;
        }
        // A decoder ignores damage in an optional chunk, whose name starts with a small letter.
        if bytes[at + 4].is_ascii_uppercase() && gzip_crc(0, &bytes[at + 4..end - 4]) != word(end - 4) {
            bail!(Checksum, "the PNG picture's {name} chunk at byte {at} has a wrong checksum");
        }
        match name {
            "IEND" if has_pixels => return Ok(()),
            "IEND" => bail!(Malformed, "the PNG picture has no pixels"),
            _ => (at, has_pixels) = (end, has_pixels || name == "IDAT"),
        }
    }
    bail!(Truncated, "the PNG picture is cut short after {} bytes", bytes.len());
}

/// Segments are skipped by their lengths, so the end of an embedded thumbnail is not taken for the picture's end.
pub fn check_jpeg(bytes: &[u8]) -> Result<()> {
    let (mut at, mut has_frame, mut has_scan) = (2, false, false);
    while let Some(distance) = bytes.get(at..).and_then(|rest| rest.iter().position(|byte| *byte == 0xff)) {
        at += distance;
        match bytes[at + 1..] {
            [END_OF_IMAGE, ..] if has_frame && has_scan => return Ok(()),
            [END_OF_IMAGE, ..] => bail!(Malformed, "the JPEG picture has no pixels"),
            // 0 follows a byte 0xff in compressed data. The others are padding, or markers that have no length.
            [0 | 1 | 0xd0..=0xd7 | 0xff, ..] => at += 1,
            [marker, high, low, ..] => {
                let length = usize::from(u16::from_be_bytes([high, low]));
                if marker < 0xc0 || marker == START_OF_IMAGE || length < 2 {
                    bail!(Malformed, "the JPEG picture has no valid segment at byte {at}");
                }
                has_frame |= marker >> 4 == 0xc && !matches!(marker, 0xc4 | 0xc8 | 0xcc);
                has_scan |= marker == START_OF_SCAN;
                at += 2 + length;
            }
            _ => break,
        }
    }
    bail!(Truncated, "the JPEG picture is cut short after {} bytes", bytes.len());
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Code;

    #[test]
    fn a_png_is_broken_by_a_cut_or_a_changed_byte() {
        let mut png = Vec::new();
        png::Encoder::new(&mut png, 1, 1).write_header().unwrap().write_image_data(&[7]).unwrap();
        assert_eq!(check_png(&png), Ok(()));
        assert!((0..png.len()).all(|end| check_png(&png[..end]).unwrap_err().code == Code::Truncated));
        png[20] ^= 1;
        assert_eq!(check_png(&png).unwrap_err().code, Code::Checksum);
    }

    #[test]
    fn the_end_of_a_thumbnail_is_not_that_of_the_jpeg() {
        let jpeg = b"\xff\xd8\xff\xe1\0\x04\xff\xd9\xff\xc0\0\x02\xff\xda\0\x02\xff\0\xff\xd9";
        assert_eq!(check_jpeg(jpeg), Ok(()));
        assert!((0..jpeg.len()).all(|end| check_jpeg(&jpeg[..end]).unwrap_err().code == Code::Truncated));
    }
}
