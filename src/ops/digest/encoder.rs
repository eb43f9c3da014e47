//! Writes values as bytes that depend neither on their dtype nor on how their lists are stored.
//!
//! Each value starts with a [`tag`], which determines where it ends, so different values never give the same bytes.

use std::ops::Range;

use blake2b_simd::{Params, State};

use super::Digest;
use crate::bail;
use crate::batch::fit::{Rules, encode};
use crate::batch::{Tensors, Values};
use crate::error::Result;
use crate::tensor::{DType, Number};

/// More bytes than this are passed on to the hash function, so a large element is never copied whole.
const BUFFER_BYTES: usize = 64 << 10;
const VALUES_PER_RUN: usize = 4096;
/// A few bytes can describe an empty tensor with any number of rows.
const MAX_EMPTY_LISTS: u64 = 1 << 24;

/// A byte below all the tags is the integer that it equals.
pub mod tag {
    /// One byte follows.
    pub const UINT8: u8 = 0xf0;
    pub const INT32: u8 = 0xf1;
    pub const INT64: u8 = 0xf2;
    pub const UINT64: u8 = 0xf3;
    pub const FLOAT32: u8 = 0xf4;
    pub const FLOAT64: u8 = 0xf5;
    /// A size follows each of these five. A string then has that many bytes, and a list that many values.
    pub const STRING: u8 = 0xf6;
    pub const LIST: u8 = 0xf7;
    pub const BOOL: u8 = 0xf8;
    pub const STRUCT: u8 = 0xf9;
    pub const DETAIL: u8 = 0xfa;
    /// Two values follow.
    pub const COMPLEX: u8 = 0xfb;
    pub const END: u8 = 0xfc;
    pub const NULL: u8 = 0xfd;
}

/// Which values count as the same.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Numbers {
    /// Booleans, integers, floats and complex numbers all differ.
    Exact,
    /// Equal numbers are the same, and a complex number is a list of its parts.
    ByValue,
    /// Besides, a float64 is the same as the float32 that prints as it does.
    AsFloat32,
}

#[derive(Default)]
pub struct Encoder {
    bytes: Vec<u8>,
    /// It has taken the earlier bytes of a long row.
    state: Option<State>,
    /// Whether all the bytes stay in the buffer, so that they can be read.
    keeps_all: bool,
}

impl Encoder {
    pub fn keeping_all() -> Self {
        Self { keeps_all: true, ..Self::default() }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The digest of what has been written. The encoder is then empty.
    pub fn finish(&mut self) -> Digest {
        let hash = match self.state.take() {
            Some(mut state) => state.update(&self.bytes).finalize(),
            None => params().hash(&self.bytes),
        };
        self.bytes.clear();
        Digest::from_le_bytes(hash.as_bytes().first_chunk().copied().unwrap_or_default())
    }

    /// Whether the same has been written to both. They are then empty.
    pub fn finish_and_compare(&mut self, other: &mut Self) -> bool {
        if self.state.is_some() || other.state.is_some() {
            return self.finish() == other.finish();
        }
        let is_equal = self.bytes == other.bytes;
        self.bytes.clear();
        other.bytes.clear();
        is_equal
    }

    #[inline]
    pub fn tag(&mut self, tag: u8) {
        self.bytes.push(tag);
    }

    /// The size is a protobuf varint.
    #[inline]
    pub fn sized(&mut self, tag: u8, mut size: u64) {
        self.drain_if_full();
        self.bytes.push(tag);
        while size >= 0x80 {
            self.bytes.push(size as u8 | 0x80);
            size >>= 7;
        }
        self.bytes.push(size as u8);
    }

    pub fn string(&mut self, bytes: &[u8]) {
        self.sized(tag::STRING, bytes.len() as u64);
        for part in bytes.chunks(BUFFER_BYTES) {
            self.bytes.extend_from_slice(part);
            self.drain_if_full();
        }
    }

    /// Writes a row's tensor as lists that are nested `rank` deep. Any further dimensions must be 1.
    pub fn tensor(&mut self, tensors: &Tensors, row: usize, rank: usize, numbers: Numbers) -> Result<()> {
        let range = tensors.range(row);
        if range.is_empty() {
            let outer = tensors.dimensions(row).take_while(|size| *size > 0);
            if outer.fold(1, u64::saturating_mul) > MAX_EMPTY_LISTS {
                bail!(Limit, "an empty tensor of the shape {:?} has too many rows to compare", tensors.shape(row));
            }
        }
        if self.keeps_all {
            let room = tensors.values.slice(range.clone()).len().saturating_add(range.len()).saturating_mul(2);
            self.bytes.try_reserve(room)?;
        }
        self.lists(tensors, row, 0..rank, &mut range.start.clone(), numbers);
        Ok(())
    }

    /// Writes the values from `next` on, and moves `next` past them.
    fn lists(&mut self, tensors: &Tensors, row: usize, mut axes: Range<usize>, next: &mut usize, numbers: Numbers) {
        let size = axes.next().map(|axis| tensors.dimension(row, axis));
        size.into_iter().for_each(|size| self.sized(tag::LIST, size));
        let size = size.unwrap_or(1) as usize;
        if !axes.is_empty() {
            return (0..size).for_each(|_| self.lists(tensors, row, axes.clone(), next, numbers));
        }
        let end = *next + size;
        while *next < end {
            let run = *next..end.min(*next + VALUES_PER_RUN);
            *next = run.end;
            self.values(&tensors.values, run, numbers);
            self.drain_if_full();
        }
    }

    /// The common dtypes have loops of their own.
    fn values(&mut self, values: &Values, run: Range<usize>, numbers: Numbers) {
        let (dtype, bytes) = (values.leaf.dtype, values.slice(run.clone()));
        match dtype {
            _ if values.offsets.is_some() => run.for_each(|position| self.string(values.get(position))),
            DType::UINT8 => bytes.iter().for_each(|byte| self.integer((*byte).into())),
            DType::INT32 => bytes.as_chunks().0.iter().for_each(|each| self.integer(i32::from_le_bytes(*each).into())),
            DType::INT64 => bytes.as_chunks().0.iter().for_each(|each| self.integer(i64::from_le_bytes(*each))),
            DType::FLOAT32 => {
                bytes.as_chunks().0.iter().for_each(|each| self.float(f32::from_le_bytes(*each).into(), numbers));
            }
            DType::BOOL if numbers == Numbers::Exact => {
                bytes.iter().for_each(|byte| self.sized(tag::BOOL, (*byte != 0).into()));
            }
            DType::COMPLEX64 | DType::COMPLEX128 => {
                let parts = values.parts();
                for position in run {
                    if numbers == Numbers::Exact {
                        self.tag(tag::COMPLEX)
                    } else {
                        self.sized(tag::LIST, 2)
                    }
                    self.values(&parts, 2 * position..2 * position + 2, numbers);
                }
            }
            DType::FLOAT64 => {
                for float in bytes.as_chunks().0.iter().map(|each| f64::from_le_bytes(*each)) {
                    let fits = || encode(Number::Float(float), dtype, DType::FLOAT32, Rules::default()).is_some();
                    let narrows = numbers == Numbers::AsFloat32 && fits();
                    self.float(if narrows { (float as f32).into() } else { float }, numbers);
                }
            }
            _ => bytes.chunks_exact(dtype.size()).for_each(|each| match dtype.read(each) {
                Number::Float(float) => self.float(float, numbers),
                Number::Integer(integer) => match i64::try_from(integer) {
                    Ok(integer) => self.integer(integer),
                    Err(_) => self.tagged(tag::UINT64, (integer as u64).to_le_bytes()),
                },
            }),
        }
    }

    #[inline(always)]
    fn integer(&mut self, integer: i64) {
        match (u8::try_from(integer), i32::try_from(integer)) {
            (Ok(byte), _) if byte < tag::UINT8 => self.bytes.push(byte),
            (Ok(byte), _) => self.tagged(tag::UINT8, [byte]),
            (_, Ok(narrow)) => self.tagged(tag::INT32, narrow.to_le_bytes()),
            _ => self.tagged(tag::INT64, integer.to_le_bytes()),
        }
    }

    #[inline(always)]
    fn float(&mut self, float: f64, numbers: Numbers) {
        const INT64_END: f64 = (1_u64 << 63) as f64;
        let is_whole = numbers != Numbers::Exact && float.trunc() == float && float.to_bits() != (-0_f64).to_bits();
        if is_whole && (-INT64_END..INT64_END).contains(&float) {
            self.integer(float as i64);
        } else if is_whole && (INT64_END..2.0 * INT64_END).contains(&float) {
            self.tagged(tag::UINT64, (float as u64).to_le_bytes());
        } else if f64::from(float as f32) == float {
            self.tagged(tag::FLOAT32, (float as f32).to_le_bytes());
        } else {
            self.tagged(tag::FLOAT64, if float.is_nan() { f64::NAN } else { float }.to_le_bytes());
        }
    }

    #[inline(always)]
    fn tagged<const SIZE: usize>(&mut self, tag: u8, bytes: [u8; SIZE]) {
        self.bytes.push(tag);
        self.bytes.extend_from_slice(&bytes);
    }

    #[inline]
    fn drain_if_full(&mut self) {
        if self.bytes.len() >= BUFFER_BYTES && !self.keeps_all {
            self.drain();
        }
    }

    #[inline(never)]
    fn drain(&mut self) {
        self.state.get_or_insert_with(|| params().to_state()).update(&self.bytes);
        self.bytes.clear();
    }
}

fn params() -> Params {
    let mut params = Params::new();
    params.hash_length(size_of::<Digest>());
    params
}
