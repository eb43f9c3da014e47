//! Converts the values of an int64 or a float list to a narrower or wider dtype. A value that would change is an error.

use crate::bail;
use crate::codec::Compression;
use crate::codec::decompress::{Decompressor, Progress};
use crate::error::Result;
use crate::tensor::budget::Budget;
use crate::tensor::{DType, Items};
use crate::window::Window;

pub fn append_integers(integers: &[u8], dtype: DType, items: &mut Items) -> Result<()> {
    let bits = if dtype == DType::BOOL { 1 } else { 8 * dtype.size() as u32 };
    let is_signed = dtype.name().starts_with('i');
    for bytes in integers.as_chunks::<8>().0 {
        let value = i64::from_le_bytes(*bytes);
        let fits = if is_signed { matches!(value >> (bits - 1), 0 | -1) } else { value >> bits.min(63) == 0 };
        if !fits {
            bail!(Mismatch, "the value {value} was found, which does not fit the declared {dtype}");
        }
        items.push_bytes(&bytes[..dtype.size()])?;
    }
    Ok(())
}

pub fn append_floats(floats: &[u8], dtype: DType, items: &mut Items) -> Result<()> {
    for (index, bytes) in floats.as_chunks::<4>().0.iter().enumerate() {
        let value = f32::from_le_bytes(*bytes);
        let half = match dtype.name() {
            "float64" => {
                items.push_bytes(&f64::from(value).to_le_bytes())?;
                continue;
            }
            "float16" => exact_float16(value),
            _ => (value.to_bits() as u16 == 0 || value.is_nan())
                .then(|| (value.to_bits() >> 16) as u16 | u16::from(value.is_nan()) << 6),
        };
        let Some(half) = half else { bail!(Mismatch, "float {index} would be rounded by the declared {dtype}") };
        items.push_bytes(&half.to_le_bytes())?;
    }
    Ok(())
}

fn exact_float16(value: f32) -> Option<u16> {
    /// Multiplying by this gives a float32 the exponent bias of a float16, so that only a shift remains.
    const REBIAS: f32 = f32::from_bits(15 << 23);
    let sign = (value.to_bits() >> 16) as u16 & 0x8000;
    if !value.is_finite() {
        return Some(sign | if value.is_nan() { 0x7e00 } else { 0x7c00 });
    }
    let magnitude = (value.abs() * REBIAS).to_bits() >> 13;
    (magnitude < 0x7c00 && f32::from_bits(magnitude << 13) / REBIAS == value.abs()).then_some(sign | magnitude as u16)
}

/// Decompresses a zlib stream into `output`. It stops at the element's limit, however much the stream would expand.
pub fn inflate(stream: &[u8], output: &mut Window, budget: &Budget) -> Result<()> {
    const STEP_BYTES: usize = 64 << 10;
    let mut input = Window::default();
    input.extend(stream)?;
    output.truncate(0);
    let Some(mut inflater) = Decompressor::new(Compression::Zlib, 0) else { return Ok(()) };
    while let Progress::Advanced = inflater.decompress(&mut input, true, output, STEP_BYTES)? {
        budget.check(output.len() as u64)?;
    }
    Ok(())
}
