//! The least and the greatest of some values, each with the first element that has it.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use crate::tensor::{DType, Number};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Extreme {
    /// The value as its dtype stores it.
    pub bits: u64,
    pub index: u64,
}

impl Extreme {
    /// `bytes` are one little-endian value.
    pub fn new(bytes: &[u8], index: u64) -> Self {
        Self { bits: bytes.iter().rfold(0, |bits, byte| bits << 8 | u64::from(*byte)), index }
    }

    #[inline]
    pub fn number(self, dtype: DType) -> Number {
        dtype.read(&self.bits.to_le_bytes())
    }
}

/// The result does not depend on the order in which the elements are added.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Extremes {
    pub min: Option<Extreme>,
    pub max: Option<Extreme>,
}

impl Extremes {
    pub fn add(&mut self, dtype: DType, new: Extreme) {
        for (known, wanted) in [(&mut self.min, Ordering::Less), (&mut self.max, Ordering::Greater)] {
            let beats = |known: Extreme| match new.number(dtype).partial_cmp(&known.number(dtype)) {
                Some(Ordering::Equal) => new.index < known.index,
                order => order == Some(wanted),
            };
            if known.is_none_or(beats) {
                *known = Some(new);
            }
        }
    }

    pub fn merge(&mut self, dtype: DType, other: Self) {
        [other.min, other.max].into_iter().flatten().for_each(|extreme| self.add(dtype, extreme));
    }

    pub fn indexes(&mut self) -> impl Iterator<Item = &mut u64> {
        self.min.iter_mut().chain(&mut self.max).map(|extreme| &mut extreme.index)
    }
}
