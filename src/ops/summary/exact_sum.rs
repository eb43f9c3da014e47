//! Sums with no rounding, so that a mean and a standard deviation depend neither on the order of the values nor on how
//! they were divided.

use serde::{Deserialize, Serialize};

/// Every finite float64 is a whole number of units of 2^-1074.
const FRACTION_BITS: usize = 1074;
/// Enough digits of 32 bits for the sum of 2^64 of the largest float64.
const SUM_DIGITS: usize = 69;
/// The same for their squares, whose unit is the square of that unit.
const SQUARE_DIGITS: usize = 135;
/// One addition changes a digit by at most 2^53, so this many cannot overflow it.
const ADDITIONS_PER_CARRY: u32 = 512;

/// A number of those units, in base 2^32 with the lowest digit first. Digits are signed, and may exceed the base until
/// they are carried. There are none until something has been added.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct ExactSum<const DIGITS: usize>(Vec<i64>);

pub type Sum = ExactSum<SUM_DIGITS>;
pub type SumOfSquares = ExactSum<SQUARE_DIGITS>;

/// Adds to a sum, and carries when that is due.
pub struct Adder<'a, const DIGITS: usize> {
    digits: &'a mut [i64; DIGITS],
    additions: u32,
}

impl<const DIGITS: usize> ExactSum<DIGITS> {
    pub fn adder(&mut self) -> Adder<'_, DIGITS> {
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

    /// The sign, and the digits of the absolute value.
    fn magnitude(mut self) -> (i64, Vec<i64>) {
        let digits = self.adder().digits;
        let sign = if digits[DIGITS - 1] < 0 { -1 } else { 1 };
        digits.iter_mut().for_each(|digit| *digit *= sign);
        carry(digits);
        (sign, self.0)
    }
}

impl Sum {
    /// The sum divided by `count`, which must not be 0.
    pub fn mean(self, count: u64) -> f64 {
        let (sign, digits) = self.magnitude();
        // Long division, bit by bit, gives the quotient's leading 128 bits.
        let (mut leading, mut remainder, mut position) = (0_u128, 0_u128, 32 * SUM_DIGITS as i32);
        while leading >> 127 == 0 && position > -128 {
            position -= 1;
            let bit = usize::try_from(position).map_or(0, |position| digits[position / 32] >> (position % 32) & 1);
            remainder = remainder << 1 | bit as u128;
            let fits = remainder >= count.into();
            remainder -= if fits { count.into() } else { 0 };
            leading = leading << 1 | u128::from(fits);
        }
        scale(sign as f64 * leading as f64 * 2_f64.powi(-128), position + 128 - FRACTION_BITS as i32)
    }

    /// The standard deviation of the `count` values that have these sums. It is √(count · Σx² − (Σx)²) / count, in
    /// which the subtraction is exact, however small the spread is beside the mean.
    pub fn deviation(self, squares: SumOfSquares, count: u64) -> f64 {
        let ((_, sum), (_, squares)) = (self.magnitude(), squares.magnitude());
        let mut digits = [0; SQUARE_DIGITS + 4];
        add_product(&mut digits, &squares, &[count as i64 & 0xffff_ffff, (count >> 32) as i64], 1);
        add_product(&mut digits, &sum, &sum, -1);
        carry(&mut digits);
        let lowest = digits.iter().rposition(|digit| *digit != 0).unwrap_or(0).saturating_sub(3);
        let leading = digits[lowest..lowest + 4].iter().rfold(0, |leading, digit| leading << 32 | *digit as u128);
        scale((leading as f64 / (count as f64).powi(2)).sqrt(), 16 * lowest as i32 - FRACTION_BITS as i32)
    }
}

/// The power of two may be too large or too small for a float64, so it is applied in steps.
fn scale(value: f64, exponent: i32) -> f64 {
    value * 2_f64.powi(exponent >> 1) * 2_f64.powi(exponent - (exponent >> 1))
}

/// The digits of both factors must have been carried.
fn add_product(digits: &mut [i64], first: &[i64], second: &[i64], sign: i64) {
    for (start, factor) in first.iter().enumerate().filter(|(_, factor)| **factor != 0) {
        for (position, other) in (start..).zip(second) {
            let product = *factor as u64 * *other as u64;
            digits[position] += sign * (product & 0xffff_ffff) as i64;
            digits[position + 1] += sign * (product >> 32) as i64;
        }
    }
}

/// A finite float64's absolute value is the first times 2 to the power of the second, in units.
#[inline(always)]
fn parts_of(value: f64) -> (i64, usize) {
    let bits = value.to_bits() as i64;
    let exponent = (bits >> 52 & 0x7ff) as usize;
    (bits & ((1 << 52) - 1) | i64::from(exponent > 0) << 52, exponent - usize::from(exponent > 0))
}

impl Adder<'_, SUM_DIGITS> {
    /// `value` must be finite.
    #[inline(always)]
    pub fn add_float(&mut self, value: f64) {
        let ((magnitude, exponent), sign) = (parts_of(value), value.to_bits() as i64 >> 63);
        self.add((magnitude ^ sign) - sign, exponent);
    }

    pub fn add_integer(&mut self, value: i128) {
        self.add_wide(value, FRACTION_BITS);
    }
}

impl Adder<'_, SQUARE_DIGITS> {
    /// `value` must be finite. `is_narrow` says that it has at most the 24 significant bits of a float32.
    #[inline(always)]
    pub fn add_square(&mut self, value: f64, is_narrow: bool) {
        let (magnitude, exponent) = parts_of(value);
        let (high, low) = (magnitude >> 26, magnitude & ((1 << 26) - 1));
        self.add(high * high, 2 * exponent + 52);
        if !is_narrow {
            self.add(high * low, 2 * exponent + 27);
            self.add(low * low, 2 * exponent);
        }
    }

    /// Adds `value` times 2^`exponent`.
    pub fn add_integer(&mut self, value: i128, exponent: usize) {
        self.add_wide(value, 2 * FRACTION_BITS + exponent);
    }
}

impl<const DIGITS: usize> Adder<'_, DIGITS> {
    fn add_wide(&mut self, multiple: i128, exponent: usize) {
        const PART_BITS: usize = 48;
        let low_bits = |value: i128| value as i64 & ((1 << PART_BITS) - 1);
        self.add(low_bits(multiple), exponent);
        self.add(low_bits(multiple >> PART_BITS), exponent + PART_BITS);
        self.add((multiple >> (2 * PART_BITS)) as i64, exponent + 2 * PART_BITS);
    }

    /// Adds `multiple`, which has at most 54 bits, times 2^`exponent` units.
    #[inline(always)]
    fn add(&mut self, multiple: i64, exponent: usize) {
        let (position, shift) = (exponent / 32, exponent % 32);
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
fn carry<const DIGITS: usize>(digits: &mut [i64; DIGITS]) {
    for position in 0..DIGITS - 1 {
        digits[position + 1] = digits[position + 1].wrapping_add(digits[position] >> 32);
        digits[position] &= 0xffff_ffff;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sum_of(values: &[f64]) -> Sum {
        let mut sum = Sum::default();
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
