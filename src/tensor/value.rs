//! The values that an element is made of.

use super::DType;
use crate::error::Result;
use crate::short_slices;

/// A tensor's values in row-major order, little-endian.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Items {
    pub bytes: Vec<u8>,
    /// For strings, where each ends in `bytes`; otherwise empty.
    pub ends: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tensor {
    pub dtype: DType,
    pub shape: Vec<u64>,
    pub items: Items,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    None,
    Tensor(Tensor),
    /// The splits stand outermost first.
    Ragged {
        values: Tensor,
        row_splits: Vec<Tensor>,
    },
    /// Indices, values and dense shape.
    Sparse(Box<[Tensor; 3]>),
    Optional(Box<Value>),
    List(Vec<Value>),
    Dict(Vec<(String, Value)>),
}

impl Items {
    /// Fails, where `Vec` would abort, when memory runs out.
    #[inline]
    pub fn push_bytes(&mut self, bytes: &[u8]) -> Result<()> {
        short_slices::append(&mut self.bytes, bytes)
    }

    #[inline]
    pub fn push_string(&mut self, string: &[u8]) -> Result<()> {
        self.push_bytes(string)?;
        short_slices::reserve(&mut self.ends, 1)?;
        self.ends.push(self.bytes.len() as u32);
        Ok(())
    }

    pub fn append(&mut self, other: &Items) -> Result<()> {
        let base = self.bytes.len() as u32;
        self.push_bytes(&other.bytes)?;
        self.ends.try_reserve(other.ends.len())?;
        self.ends.extend(other.ends.iter().map(|end| base + end));
        Ok(())
    }

    pub fn strings(&self) -> impl Iterator<Item = &[u8]> {
        let starts = std::iter::once(&0).chain(&self.ends);
        starts.zip(&self.ends).map(|(start, end)| &self.bytes[*start as usize..*end as usize])
    }

    /// The number of values.
    #[inline]
    pub fn count(&self, dtype: DType) -> usize {
        self.bytes.len().checked_div(dtype.size()).unwrap_or(self.ends.len())
    }

    /// Keeps the first `count` values.
    pub fn truncate(&mut self, dtype: DType, count: usize) {
        self.ends.truncate(count);
        self.bytes.truncate(self.ends.last().map_or(count * dtype.size(), |end| *end as usize));
    }
}

impl Tensor {
    /// A tensor of rank 1.
    pub fn vector(dtype: DType, items: Items) -> Self {
        Self { dtype, shape: vec![items.count(dtype) as u64], items }
    }

    /// A vector of `int32` if that is `dtype`, else of `int64`.
    pub fn from_integers(dtype: DType, integers: impl IntoIterator<Item = i64>) -> Self {
        let integers = integers.into_iter();
        let bytes = match dtype {
            DType::INT32 => integers.flat_map(|integer| (integer as i32).to_le_bytes()).collect(),
            _ => integers.flat_map(i64::to_le_bytes).collect(),
        };
        Self::vector(dtype, Items { bytes, ends: Vec::new() })
    }

    /// The values of an `int32` or `int64` tensor.
    pub fn integers(&self) -> Option<impl Iterator<Item = i64> + Clone> {
        let widen = |bytes: &[u8]| match *bytes {
            [a, b, c, d] => i64::from(i32::from_le_bytes([a, b, c, d])),
            _ => i64::from_le_bytes(bytes.try_into().unwrap_or_default()),
        };
        matches!(self.dtype, DType::INT32 | DType::INT64)
            .then(|| self.items.bytes.chunks_exact(self.dtype.size()).map(widen))
    }
}
