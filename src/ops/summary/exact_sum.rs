//! Sums with no rounding, so that a mean depends neither on the order of the values nor on how they were divided.

use serde::{Deserialize, Serialize};

/// Every finite float64 is a whole number of units of 2^-1074.
const FRACTION_BITS: usize = 1074;
/// Enough digits of 32 bits for the sum of 2^64 of the largest float64.
const DIGITS: usize = 69;
/// One addition changes a digit by at most 2^53, so this many cannot overflow it.
const ADDITIONS_PER_CARRY: u32 = 512;

/// A number of those units, in base 2^32 with the lowest digit first. Digits are signed, and may exceed the base until
/// they are carried. There are none until something has been added.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct ExactSum(Vec<i64>);

/// Adds to a sum, and carries when that is due.
pub struct Adder<'a> {
    digits: &'a mut [i64; DIGITS],
    additions: u32,
}

impl ExactSum {
    pub fn adder(&mut self) -> Adder<'_> {
        self.0.resize(DIGITS, 0);
        let digits = self.0.first_chunk_mut().expect("the digits were just made");
        carry(digits);
        Adder { digits, additions: 0 }
    }

    pub fn merge(&mut self, other: &Self) {
        if !other.0.is_empty() {
            self.adder().digits.iter_mut().zip(&other.0).for_each(|(digit, added)| *digit = digit.wrapping_add(*added));
        }
    }

    /// The sum divided by `count`, which must not be 0.
    pub fn mean(mut self, count: u64) -> f64 {
        let digits = self.adder().digits;
        let sign = if digits[DIGITS - 1] < 0 { -1 } else { 1 };
        digits.iter_mut().for_each(|digit| *digit *= sign);
        carry(digits);
        // Long division, bit by bit, gives the quotient's leading 128 bits.
        let (mut leading, mut remainder, mut position) = (0_u128, 0_u128, 32 * DIGITS as i32);
        while leading >> 127 == 0 && position > -128 {
            position -= 1;
            let bit = usize::try_from(position).map_or(0, |position| digits[position / 32] >> (position % 32) & 1);
            remainder = remainder << 1 | bit as u128;
            let fits = remainder >= count.into();
            remainder -= if fits { count.into() } else { 0 };
            leading = leading << 1 | u128::from(fits);
        }
        // The scale may be too large or too small for a float64, so it is applied in steps.
        let exponent = position + 128 - FRACTION_BITS as i32;
        let steps = [-128, exponent >> 1, exponent - (exponent >> 1)];
        steps.into_iter().fold(sign as f64 * leading as f64, |mean, step| mean * 2_f64.powi(step))
    }
}

impl Adder<'_> {
    /// `value` must be finite.
    #[inline(always)]
    pub fn add_float(&mut self, value: f64) {
        let bits = value.to_bits() as i64;
        let (sign, exponent) = (bits >> 63, (bits >> 52 & 0x7ff) as usize);
        let magnitude = bits & ((1 << 52) - 1) | i64::from(exponent > 0) << 52;
        self.add((magnitude ^ sign) - sign, exponent - usize::from(exponent > 0));
    }

    pub fn add_integer(&mut self, value: i128) {
        const PART_BITS: usize = 48;
        let low_bits = |value: i128| value as i64 & ((1 << PART_BITS) - 1);
        self.add(low_bits(value), FRACTION_BITS);
        self.add(low_bits(value >> PART_BITS), FRACTION_BITS + PART_BITS);
        self.add((value >> (2 * PART_BITS)) as i64, FRACTION_BITS + 2 * PART_BITS);
    }

    /// Adds `multiple`, which has at most 53 bits, times 2^`exponent` units.
    #[inline(always)]
    fn add(&mut self, multiple: i64, exponent: usize) {
        let (position, shift) = (exponent / 32 % 64, exponent % 32);
        self.digits[position] += multiple << shift & 0xffff_ffff;
        self.digits[position + 1] += multiple >> (32 - shift);
        self.additions += 1;
        if self.additions.is_multiple_of(ADDITIONS_PER_CARRY) {
            carry(self.digits);
        }
    }
}

/// Afterwards only the highest digit can be negative.
#[inline(never)]
fn carry(digits: &mut [i64; DIGITS]) {
    for position in 0..DIGITS - 1 {
        digits[position + 1] = digits[position + 1].wrapping_add(digits[position] >> 32);
        digits[position] &= 0xffff_ffff;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sum_of(values: &[f64]) -> ExactSum {
        let mut sum = ExactSum::default();
        let mut adder = sum.adder();
        values.iter().for_each(|value| adder.add_float(*value));
        sum
    }

    #[test]
    fn large_values_that_cancel_leave_the_small_ones() {
        let mut sum = sum_of(&[1e300, -0.25, f64::MAX]);
        sum.merge(&sum_of(&[-f64::MAX, -1e300]));
        assert_eq!(sum.mean(5), -0.05);
    }

    #[test]
    fn the_mean_of_equal_values_is_that_value() {
        for value in [f64::MAX, f64::MIN, f64::MIN_POSITIVE, 5e-324, 0.1, -3.0, 0.0] {
            assert_eq!(sum_of(&[value; 5000]).mean(5000), value);
        }
    }

    #[test]
    fn an_integer_is_not_rounded() {
        let mut sum = sum_of(&[2_f64.powi(100)]);
        sum.adder().add_integer(3 - (1 << 100));
        assert_eq!(sum.mean(2), 1.5);
    }
}
