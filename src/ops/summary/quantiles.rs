//! Quantiles in bounded memory.
//!
//! Each value has a key, which is an integer that sorts as the value does. A pass counts the keys, and when there are too
//! many different ones, drops their lowest bits. That leaves each wanted rank in a range of keys. The next pass counts
//! only the keys in those ranges, until each range is one key.

use crate::error::{Error, Result};
use crate::tensor::{Class, DType, Number};

const SIGN: u64 = 1 << 63;
/// With this many counters for each rank, a further pass finds at least four more bits.
const MIN_COUNTERS_PER_RANK: usize = 16;
const MIN_PENDING: usize = 256;
/// Among this few counters, a search is quicker than sorting. The pixels of pictures need no more.
const MAX_SEARCHED: usize = 256;

/// NaN has none.
#[inline]
pub fn key_of(number: Number, dtype: DType) -> Option<u64> {
    match number {
        Number::Float(float) if float.is_nan() => None,
        Number::Float(float) => Some(if float.is_sign_negative() { !float.to_bits() } else { float.to_bits() | SIGN }),
        Number::Integer(integer) => Some(integer as u64 ^ if dtype == DType::UINT64 { 0 } else { SIGN }),
    }
}

fn value_of(key: u64, dtype: DType) -> f64 {
    match dtype.class() {
        Class::Float => f64::from_bits(if key & SIGN == 0 { !key } else { key ^ SIGN }),
        _ if dtype == DType::UINT64 => key as f64,
        _ => (key ^ SIGN) as i64 as f64,
    }
}

/// The value of one rank has a key from `low` to `high`, and `before` of the values in that range come before it.
struct Target {
    low: u64,
    high: u64,
    before: u64,
}

#[derive(Default)]
pub struct Quantiles {
    /// The number of values, and their least and greatest key.
    count: u64,
    extremes: Option<(u64, u64)>,
    /// After the first pass, the rank below each quantile and the one above it.
    targets: Option<Vec<Target>>,
    /// The ranges that this pass looks at, in order, unless it is the first.
    ranges: Vec<(u64, u64)>,
    /// Keys without their lowest `shift` bits, in order, each with the number of its values.
    counters: Vec<(u64, u64)>,
    /// The keys that have yet to be counted.
    pending: Vec<u64>,
    shift: u32,
}

impl Quantiles {
    /// The number of counters that `quantiles` get, if `share` is what memory allows.
    pub fn counters(quantiles: &[f64], share: usize) -> usize {
        share.max(2 * MIN_COUNTERS_PER_RANK * quantiles.len().max(1))
    }

    #[inline]
    pub fn add(&mut self, key: u64, max_counters: usize) -> Result<()> {
        if self.targets.is_none() {
            self.count += 1;
            self.extremes = Some(self.extremes.map_or((key, key), |(min, max)| (min.min(key), max.max(key))));
        } else if self
            .ranges
            .get(self.ranges.partition_point(|(_, high)| *high < key))
            .is_none_or(|(low, _)| *low > key)
        {
            return Ok(());
        }
        if self.counters.len() <= MAX_SEARCHED
            && let Ok(found) = self.counters.binary_search_by_key(&(key >> self.shift), |(key, _)| *key)
        {
            self.counters[found].1 += 1;
            return Ok(());
        }
        self.pending.try_reserve(1)?;
        self.pending.push(key);
        if self.pending.len() >= MIN_PENDING.max(self.counters.len() / 2) { self.flush(max_counters) } else { Ok(()) }
    }

    fn flush(&mut self, max_counters: usize) -> Result<()> {
        self.pending.sort_unstable();
        // The two sorted lists are merged from their ends, which needs no third.
        let mut old = self.counters.len();
        self.counters.try_reserve_exact(self.pending.len())?;
        self.counters.resize(old + self.pending.len(), (0, 0));
        while let Some(key) = self.pending.pop().map(|key| key >> self.shift) {
            while old > 0 && self.counters[old - 1].0 > key {
                self.counters[old + self.pending.len()] = self.counters[old - 1];
                old -= 1;
            }
            self.counters[old + self.pending.len()] = (key, 1);
        }
        loop {
            self.counters.dedup_by(|(key, count), (kept, total)| {
                *total += if key == kept { *count } else { 0 };
                key == kept
            });
            if self.counters.len() <= max_counters {
                return Ok(());
            }
            self.shift += 1;
            self.counters.iter_mut().for_each(|(key, _)| *key >>= 1);
        }
    }

    /// Narrows the range of each rank, and returns whether all are now exact.
    pub fn end_pass(&mut self, quantiles: &[f64], max_counters: usize) -> Result<bool> {
        self.flush(max_counters)?;
        let (mut counters, shift) = (std::mem::take(&mut self.counters), std::mem::take(&mut self.shift));
        self.pending = Vec::new();
        let Some((min, max)) = self.extremes else { return Ok(true) };
        let ranks = quantiles.iter().flat_map(|quantile| ranks_of(*quantile, self.count).0);
        let first = || ranks.map(|before| Target { low: min, high: max, before }).collect();
        let targets = self.targets.get_or_insert_with(first);
        // Each counter now gets the number of values up to and including its own.
        (1..counters.len()).for_each(|position| counters[position].1 += counters[position - 1].1);
        let total_before = |position: usize| position.checked_sub(1).map_or(0, |previous| counters[previous].1);
        self.ranges.clear();
        for target in targets.iter_mut().filter(|target| target.low < target.high) {
            let rank = total_before(counters.partition_point(|(key, _)| *key < target.low >> shift)) + target.before;
            let found = counters.partition_point(|(_, total)| *total <= rank);
            let low = counters.get(found).map(|(key, _)| key << shift).filter(|low| *low <= target.high);
            let low = low.ok_or_else(Error::file_changed)?;
            let (high, before) = (low | ((1 << shift) - 1), rank - total_before(found));
            *target = Target { low: low.max(min), high: high.min(max), before };
            if target.low < target.high {
                let position = self.ranges.partition_point(|(low, _)| *low < target.low);
                self.ranges.insert(position, (target.low, target.high));
            }
        }
        Ok(self.ranges.is_empty())
    }

    /// The quantiles, unless there are no values. If they are not exact, none is further from the truth than the second
    /// result.
    pub fn result(&self, quantiles: &[f64], dtype: DType) -> (Option<Vec<f64>>, Option<f64>) {
        let (Some(targets), mut error) = (&self.targets, None) else { return (None, None) };
        let estimate = |(quantile, [below, above]): (&f64, &[Target; 2])| {
            let weight = ranks_of(*quantile, self.count).1;
            let between = |a, b| interpolate(value_of(a, dtype), value_of(b, dtype), weight);
            let (least, most) = (between(below.low, above.low), between(below.high, above.high));
            if (below.low, above.low) != (below.high, above.high) {
                error = Some((most - least).max(error.unwrap_or(0.0)));
            }
            if least == most { least } else { least.midpoint(most) }
        };
        (Some(quantiles.iter().zip(targets.as_chunks().0).map(estimate).collect()), error)
    }
}

/// The ranks on either side of a quantile, and the weight of the higher one.
fn ranks_of(quantile: f64, count: u64) -> ([u64; 2], f64) {
    let position = (count - 1) as f64 * quantile;
    ([position.floor() as u64, position.ceil() as u64], position.fract())
}

/// NumPy starts from the nearer end too, so the last digits agree.
fn interpolate(below: f64, above: f64, weight: f64) -> f64 {
    match above - below {
        _ if below == above => below,
        distance if !distance.is_finite() => below * (1.0 - weight) + above * weight,
        distance if weight < 0.5 => below + distance * weight,
        distance => above - distance * (1.0 - weight),
    }
}
