//! The statistics of one field's numbers. Another statistic is a member of [`Numbers`] that can be added to and merged.

use std::ops::Range;

use arrow_array::ArrowPrimitiveType;
use arrow_array::types::Float16Type;
use serde::{Deserialize, Serialize};

use super::exact_sum::{Sum, SumOfSquares};
use super::extremes::{Extreme, Extremes};
use crate::batch::Values;
use crate::tensor::{Class, DType};

type Float16 = <Float16Type as ArrowPrimitiveType>::Native;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Numbers {
    pub extremes: Extremes,
    pub nan: u64,
    /// The number of values that are not NaN.
    count: u64,
    /// The sums of those that are finite.
    sum: Sum,
    squares: SumOfSquares,
}

impl Numbers {
    /// Adds the values in `runs`. `index_at` gives the element that holds the value at a position.
    pub fn add(&mut self, values: &Values, runs: &[Range<usize>], index_at: &dyn Fn(usize) -> u64) {
        let dtype = values.leaf.dtype;
        if dtype.class() == Class::Complex {
            // Complex numbers have no order, so only their NaNs are counted.
            let is_nan: fn(&[u8]) -> bool = match dtype {
                DType::COMPLEX64 => |pair| pair.as_chunks().0.iter().any(|part| f32::from_le_bytes(*part).is_nan()),
                _ => |pair| pair.as_chunks().0.iter().any(|part| f64::from_le_bytes(*part).is_nan()),
            };
            let pairs = runs.iter().flat_map(|run| values.slice(run.clone()).chunks_exact(dtype.size()));
            self.nan += pairs.filter(|pair| is_nan(pair)).count() as u64;
            return;
        }
        let (nan, positions) =
            Scan { bytes: &values.bytes, runs, sum: &mut self.sum, squares: &mut self.squares }.run(dtype);
        let count = runs.iter().map(ExactSizeIterator::len).sum::<usize>() - nan;
        (self.nan, self.count) = (self.nan + nan as u64, self.count + count as u64);
        for position in positions.into_iter().flatten() {
            self.extremes.add(dtype, Extreme::new(values.get(position), index_at(position)));
        }
    }

    pub fn merge(&mut self, dtype: DType, other: &Self) {
        self.extremes.merge(dtype, other.extremes);
        self.nan += other.nan;
        self.count += other.count;
        self.sum.merge(&other.sum);
        self.squares.merge(&other.squares);
    }

    pub fn mean(&self, dtype: DType) -> Option<f64> {
        let [min, max] = self.range(dtype)?;
        Some(if min.is_finite() && max.is_finite() { self.sum.clone().mean(self.count) } else { min + max })
    }

    /// The standard deviation of the population. As in NumPy, an infinity makes it NaN.
    pub fn deviation(&self, dtype: DType) -> Option<f64> {
        let is_finite = self.range(dtype)?.into_iter().all(f64::is_finite);
        Some(if is_finite { self.sum.clone().deviation(self.squares.clone(), self.count) } else { f64::NAN })
    }

    fn range(&self, dtype: DType) -> Option<[f64; 2]> {
        Some([self.extremes.min?, self.extremes.max?].map(|extreme| extreme.number(dtype).to_f64()))
    }
}

/// One look at each value, in a loop of the dtype's own.
struct Scan<'a> {
    bytes: &'a [u8],
    runs: &'a [Range<usize>],
    sum: &'a mut Sum,
    squares: &'a mut SumOfSquares,
}

/// The number of NaNs, and the positions of the first minimum and the first maximum.
type Scanned = (usize, Option<[usize; 2]>);

impl Scan<'_> {
    fn run(self, dtype: DType) -> Scanned {
        let is_whole = dtype.low_bits_mask().is_none();
        match dtype.standard() {
            DType::UINT8 | DType::BOOL if is_whole => self.integers(u8::from_le_bytes),
            DType::INT8 if is_whole => self.integers(i8::from_le_bytes),
            DType::UINT16 => self.integers(u16::from_le_bytes),
            DType::INT16 => self.integers(i16::from_le_bytes),
            DType::UINT32 => self.integers(u32::from_le_bytes),
            DType::INT32 => self.integers(i32::from_le_bytes),
            DType::UINT64 => self.integers(u64::from_le_bytes),
            DType::INT64 => self.integers(i64::from_le_bytes),
            DType::FLOAT64 => self.floats(f64::from_le_bytes),
            DType::FLOAT16 => self.floats(|bytes| Float16::from_le_bytes(bytes).to_f64()),
            _ if dtype.size() == 4 => self.floats(|bytes| f32::from_le_bytes(bytes).into()),
            // A bfloat16 is the upper half of a float32.
            _ if dtype.size() == 2 => self.floats(|[low, high]| f32::from_le_bytes([0, 0, low, high]).into()),
            _ => {
                let table: [f64; 256] = std::array::from_fn(|byte| dtype.read(&[byte as u8]).to_f64());
                self.floats(|[byte]| table[usize::from(byte)])
            }
        }
    }

    fn integers<const SIZE: usize, T>(self, read: impl Fn([u8; SIZE]) -> T) -> Scanned
    where
        T: Copy + PartialOrd + Into<i128>,
    {
        // The values of a batch take under 4 GiB, so no sum overflows.
        let (mut low, mut high) = (0_i64, 0_i64);
        // A larger value's square is summed as the three products of its two halves.
        let (mut small_squares, mut products) = (0_u64, [0_i128; 3]);
        let positions = find_extremes(self.bytes, self.runs, read, |value| {
            let value: i128 = value.into();
            if SIZE == 8 {
                (low, high) = (low + i64::from(value as u32), high + (value >> 32) as i64);
            } else {
                low += value as i64;
            }
            let magnitude = value.unsigned_abs() as u64;
            if SIZE <= 2 || magnitude >> 16 == 0 {
                small_squares += magnitude * magnitude;
            } else {
                let (upper, lower) = (magnitude >> 32, magnitude & 0xffff_ffff);
                products[0] += i128::from(lower * lower);
                products[1] += i128::from(upper * lower);
                products[2] += i128::from(upper * upper);
            }
        });
        self.sum.adder().add_integer((i128::from(high) << 32) + i128::from(low));
        products[0] += i128::from(small_squares);
        let mut squares = self.squares.adder();
        products.into_iter().zip([0, 33, 64]).for_each(|(product, exponent)| squares.add_integer(product, exponent));
        (0, positions)
    }

    fn floats<const SIZE: usize>(self, read: impl Fn([u8; SIZE]) -> f64) -> Scanned {
        let (mut nan, mut sum, mut squares) = (0, self.sum.adder(), self.squares.adder());
        let positions = find_extremes(self.bytes, self.runs, read, |value| {
            if value.is_finite() {
                sum.add_float(value);
                squares.add_square(value, SIZE < 8);
            } else {
                nan += usize::from(value.is_nan());
            }
        });
        (nan, positions)
    }
}

/// Also passes every value to `add`.
#[inline(always)]
fn find_extremes<const SIZE: usize, T: Copy + PartialOrd>(
    bytes: &[u8],
    runs: &[Range<usize>],
    read: impl Fn([u8; SIZE]) -> T,
    mut add: impl FnMut(T),
) -> Option<[usize; 2]> {
    let values = bytes.as_chunks().0;
    let is_ordered = |value: T| value.partial_cmp(&value).is_some();
    let first = runs.iter().cloned().flatten().find(|position| is_ordered(read(values[*position])));
    // If every value is NaN, so are these, and no comparison with them holds.
    let start = first.or(runs.first().map(|run| run.start))?;
    let (mut min, mut max, mut positions) = (read(values[start]), read(values[start]), [start; 2]);
    for run in runs {
        for (position, value) in (run.start..).zip(&values[run.clone()]) {
            let value = read(*value);
            if value < min || value > max {
                std::hint::cold_path();
                if value < min {
                    (min, positions[0]) = (value, position)
                } else {
                    (max, positions[1]) = (value, position)
                }
            }
            add(value);
        }
    }
    first.map(|_| positions)
}
