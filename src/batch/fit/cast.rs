//! Converts values to another dtype. A value that would change is an error.

use arrow_buffer::Buffer;

use super::Rules;
use crate::batch::{Leaf, RowError, RowResult, Values};
use crate::error;
use crate::error::Error;
use crate::tensor::{Class, DType, Number};

/// The `row` of an error is the position of the value.
pub fn cast(values: &Values, target: Leaf, rules: Rules) -> RowResult<Values> {
    let (from, to) = (values.leaf.dtype, target.dtype);
    if from == to || (from.size() == 0 && to == DType::STRING) {
        return match target.is_text.then(|| values.first_binary()).flatten() {
            Some(position) => {
                Err(RowError::new(position, error!(Unsupported, "a string in a column of text is not valid UTF-8")))
            }
            None => Ok(Values { leaf: target, ..values.clone() }),
        };
    }
    let is_number = |dtype: DType| !matches!(dtype.class(), Class::Bytes | Class::Complex);
    if !(values.is_empty() || is_number(from) && is_number(to)) {
        return Err(RowError::new(0, error!(Mismatch, "{from} values cannot become {to}")));
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(values.len().saturating_mul(to.size())).map_err(Error::from)?;
    for position in 0..values.len() {
        let number = values.number(position);
        let word =
            encode(number, from, to, rules).ok_or_else(|| RowError::new(position, loss(number, from, to, rules)))?;
        bytes.extend_from_slice(&word.to_le_bytes()[..to.size()]);
    }
    let offsets = (to.size() == 0).then(arrow_buffer::OffsetBuffer::new_empty);
    Ok(Values { leaf: target, bytes: Buffer::from_vec(bytes), offsets })
}

/// The bits of `number` in the dtype `to`, unless that would change it.
#[inline]
pub fn encode(number: Number, from: DType, to: DType, rules: Rules) -> Option<u64> {
    let float = number.to_f64();
    let is_kept = |stored: f64| {
        Number::Float(stored) == number
            || number.is_nan() && stored.is_nan()
            || rules.round_floats && stored.is_finite()
    };
    match to.class() {
        Class::Float if to == DType::FLOAT64 => is_kept(float).then(|| float.to_bits()),
        Class::Float if to == DType::FLOAT32 => {
            let nearest = float as f32;
            (is_kept(nearest.into()) || from == DType::FLOAT64 && prints_as(nearest, float))
                .then(|| nearest.to_bits().into())
        }
        Class::Float => nearest_narrow(float, to).filter(|bits| is_kept(read_bits(to, *bits))),
        Class::Signed => number
            .to_integer()
            .filter(|integer| matches!(integer >> (to.bits() - 1), 0 | -1))
            .map(|integer| integer as u64 & to.low_bits_mask().map_or(u64::MAX, u64::from)),
        _ => number.to_integer().filter(|integer| integer >> to.bits() == 0).map(|integer| integer as u64),
    }
}

/// Whether the shortest decimal of the float32 is that of the float64, as for 0.1. Then a person sees no change.
fn prints_as(nearest: f32, float: f64) -> bool {
    nearest.is_finite() && ryu_js::Buffer::new().format_finite(nearest).parse() == Ok(float)
}

fn read_bits(dtype: DType, bits: u64) -> f64 {
    dtype.read(&bits.to_le_bytes()[..dtype.size()]).to_f64()
}

/// Searches the bit patterns of a float of at most 16 bits, whose magnitudes ascend. A tie goes to the even one.
fn nearest_narrow(float: f64, dtype: DType) -> Option<u64> {
    let sign_bit = 1_u64 << (dtype.bits() - 1);
    if float.is_nan() {
        return [sign_bit - 1, sign_bit].into_iter().find(|bits| read_bits(dtype, *bits).is_nan());
    }
    let (mut low, mut high) = (0, sign_bit - 1);
    while low < high {
        let middle = (low + high).div_ceil(2);
        if read_bits(dtype, middle) <= float.abs() { low = middle } else { high = middle - 1 }
    }
    let (below, above) = (float.abs() - read_bits(dtype, low), read_bits(dtype, low + 1) - float.abs());
    // There is no rounding above the largest finite value.
    if below > 0.0 && !(above.is_finite() && above > 0.0) {
        return None;
    }
    let magnitude = if below > 0.0 && (above < below || above == below && low % 2 == 1) { low + 1 } else { low };
    let negative =
        Some(magnitude | sign_bit).filter(|bits| float.is_sign_negative() && !read_bits(dtype, *bits).is_nan());
    Some(negative.unwrap_or(magnitude))
}

#[cold]
fn loss(number: Number, from: DType, to: DType, rules: Rules) -> Error {
    if rules.round_floats || encode(number, from, to, Rules { round_floats: true, ..rules }).is_none() {
        return error!(Mismatch, "the {from} {number} does not fit {to}");
    }
    let error = error!(Mismatch, "{to} would round the {from} {number}");
    error.with_advice("To allow that, pass `roundFloats`").with_option("roundFloats")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn float(value: f64, to: &str, round_floats: bool) -> Option<u64> {
        encode(
            Number::Float(value),
            DType::FLOAT64,
            to.to_owned().try_into().unwrap(),
            Rules { round_floats, ..Rules::default() },
        )
    }

    #[test]
    fn a_float32_takes_a_float64_only_if_it_is_equal_or_prints_alike() {
        for value in [0.1, 0.5, -0.0, 1e30, 16_777_216.0, f64::INFINITY, f64::from(0.1_f32)] {
            assert_eq!(float(value, "float32", false), Some((value as f32).to_bits().into()), "{value}");
        }
        for value in [1_700_000_000.5, 37.774_929_123_456, 16_777_217.0, 1e-60] {
            assert_eq!(
                (float(value, "float32", false), float(value, "float32", true).is_some()),
                (None, true),
                "{value}"
            );
        }
        assert_eq!(float(1e39, "float32", true), None);
    }

    #[test]
    fn narrow_floats_round_to_even_as_numpy_does() {
        assert_eq!(
            [2049.0, 2051.0, -1.5].map(|value| float(value, "float16", true)),
            [0x6800, 0x6802, 0xbe00].map(Some)
        );
        assert_eq!((float(2049.0, "float16", false), float(1e6, "float16", true)), (None, None));
        assert_eq!(float(f64::NEG_INFINITY, "bfloat16", false), Some(0xff80));
    }

    #[test]
    fn an_integer_must_be_in_range() {
        let integer = |value, to| encode(Number::Integer(value), DType::INT64, to, Rules::default());
        assert_eq!([127, 128, -129].map(|value| integer(value, DType::INT8)), [Some(127), None, None]);
        assert_eq!([integer(-1, DType::UINT64), integer(2, DType::BOOL), integer(1 << 63, DType::INT64)], [None; 3]);
        assert_eq!(integer((1 << 53) + 1, DType::FLOAT64), None);
    }
}
