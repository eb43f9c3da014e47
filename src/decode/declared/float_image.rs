//! TensorFlow Datasets stores a picture of float32 as a PNG, in which the four channels of a pixel are one float's bytes.

use std::io::Cursor;

use png::{BitDepth, ColorType, Decoder, DecodingError, Encoder};

use crate::error::Result;
use crate::tensor::Items;
use crate::tensor::budget::Budget;
use crate::{bail, error};

/// Returns the PNG of a picture whose floats are given as little-endian bytes.
pub fn encode(floats: &[u8], height: u32, width: u32) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, width, height);
    encoder.set_color(ColorType::Rgba);
    let written = encoder.write_header().and_then(|mut writer| {
        writer.write_image_data(floats)?;
        writer.finish()
    });
    written.map_err(|cause| error!(InvalidArgument, "these floats cannot be stored as a PNG: {cause}"))?;
    Ok(file)
}

/// Appends the floats to `items`, and returns their shape.
pub fn append(file: &[u8], items: &mut Items, budget: &mut Budget) -> Result<[u64; 3]> {
    let undecodable = |cause: DecodingError| error!(Malformed, "{cause}");
    let mut decoder = Decoder::new(Cursor::new(file));
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let header = decoder.read_header_info().map_err(undecodable)?;
    if (header.color_type, header.bit_depth) != (ColorType::Rgba, BitDepth::Eight) {
        bail!(Malformed, "its pixels do not have four channels of one byte");
    }
    let (height, width) = (u64::from(header.height), u64::from(header.width));
    let length = (height * width).saturating_mul(4);
    budget.spend(length)?;
    let mut reader = decoder.read_info().map_err(undecodable)?;
    let start = items.bytes.len();
    items.bytes.try_reserve(length as usize)?;
    items.bytes.resize(start + length as usize, 0);
    reader.next_frame(&mut items.bytes[start..]).map_err(undecodable)?;
    Ok([height, width, 1])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Code;

    #[test]
    fn floats_come_back_unless_they_exceed_the_limit() {
        let floats = [1.5_f32, f32::NAN, -0.0].map(f32::to_le_bytes).concat();
        let (file, mut items) = (encode(&floats, 1, 3).unwrap(), Items::default());
        assert_eq!(append(&file, &mut items, &mut Budget::new(11)).unwrap_err().code, Code::Limit);
        assert_eq!(append(&file, &mut items, &mut Budget::new(12)).unwrap(), [1, 3, 1]);
        assert_eq!(items.bytes, floats);
    }
}
