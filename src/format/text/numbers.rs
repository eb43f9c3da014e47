//! Reads digits. Stores a number that was written as text, by the rule of [`fit`](crate::batch::fit), and says why it cannot be.

use crate::batch::fit::{self, Rules};
use crate::error;
use crate::error::{Error, NamedOption, Reason, Result};
use crate::tensor::{Class, DType, Number};

/// From here on, a float64 may differ from the whole number that its text gave.
const MAX_WHOLE_FLOAT: f64 = (1_u64 << 53) as f64;

/// A `u64` holds any number of this many digits.
pub const MAX_EXACT_DIGITS: usize = 19;

/// Counts the digits that `bytes` start with, and gives their value, which wraps beyond [`MAX_EXACT_DIGITS`].
///
/// It takes eight at a time. `str::parse` checks each digit for overflow, which in WebAssembly is a 128-bit product.
#[inline(always)]
pub fn leading_digits(bytes: &[u8]) -> (usize, u64) {
    const ONES: u64 = u64::MAX / 0xff;
    let (mut count, mut value) = (0, 0_u64);
    while let Some(eight) = bytes[count..].first_chunk()
        && let digits = u64::from_le_bytes(*eight) ^ (u64::from(b'0') * ONES)
        && (digits | digits.wrapping_add(6 * ONES)) & (0xf0 * ONES) == 0
    {
        let pairs = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
        let quads = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
        value = value.wrapping_mul(100_000_000).wrapping_add((quads & 0xffff) * 10_000 + (quads >> 32));
        count += 8;
    }
    while let Some(digit @ b'0'..=b'9') = bytes.get(count) {
        value = value.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
        count += 1;
    }
    (count, value)
}

/// Returns the bytes of the value, of which as many count as the dtype has. `path` is the field to name in advice.
#[inline]
pub fn encode(number: Number, dtype: DType, may_round: bool, path: &str) -> Result<[u8; 8]> {
    match number {
        Number::Float(float) if dtype == DType::FLOAT64 => Ok(float.to_le_bytes()),
        Number::Integer(integer) if dtype == DType::INT64 && i64::try_from(integer).is_ok() => {
            Ok((integer as i64).to_le_bytes())
        }
        _ => convert(number, dtype, may_round).map(u64::to_le_bytes).ok_or_else(|| refusal(number, dtype, path)),
    }
}

pub fn convert(number: Number, dtype: DType, round_floats: bool) -> Option<u64> {
    let from = match (number, dtype.class()) {
        (_, Class::Bytes | Class::Complex) => return None,
        (Number::Float(float), class) if class != Class::Float && float.abs() >= MAX_WHOLE_FLOAT => return None,
        (Number::Float(_), _) => DType::FLOAT64,
        (Number::Integer(_), _) => DType::INT64,
    };
    fit::encode(number, from, dtype, Rules { round_floats, ..Rules::default() })
}

#[cold]
fn refusal(number: Number, dtype: DType, path: &str) -> Error {
    match (dtype.class(), number) {
        (Class::Float, _) if convert(number, dtype, true).is_none() => {
            error!(Malformed, "{number} is too large for {dtype}")
        }
        (Class::Float, Number::Integer(_)) => {
            let error = error!(Malformed, "{number} would be rounded, because floats make this {dtype}");
            if dtype == DType::FLOAT64 { dtype_needed(error, path, dtype) } else { rounding_needed(error, path) }
        }
        (Class::Float, _) => rounding_needed(error!(Malformed, "{dtype} would round {number}"), path),
        (Class::Signed | Class::Unsigned, Number::Float(float)) if float.fract() != 0.0 => {
            error!(Malformed, "{number} is not an integer, as {dtype} needs")
        }
        _ => error!(Malformed, "{number} does not fit {dtype}"),
    }
}

/// Adds the advice to declare a field.
pub fn dtype_needed(error: Error, path: &str, proposed: DType) -> Error {
    let option = NamedOption::set_to("features", proposed.name(), Some(path));
    let advice = format!("Give its dtype, as in {}", option.text);
    error.with_reason(Reason::FeatureKindNeeded).with_advice(&advice).with_option(option)
}

fn rounding_needed(error: Error, path: &str) -> Error {
    let rounds = NamedOption { text: "roundFloats: true".to_owned(), .."roundFloats".into() };
    let declares = NamedOption::set_to("features", "float32", Some(path));
    let advice = format!("To allow that, add the option {} or {}", rounds.text, declares.text);
    error.with_reason(Reason::FeatureKindNeeded).with_advice(&advice).with_option(rounds).with_option(declares)
}
