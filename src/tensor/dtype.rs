//! TensorFlow's data types: their names, sizes and typed fields in a `TensorProto`.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::error;
use crate::error::{Error, Result};
use crate::tables::DTYPES;
pub use crate::tables::Encoding;

/// A data type, by its number in `tensorflow.DataType`. JavaScript sees it as its Python name.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "&'static str", try_from = "String")]
pub struct DType(u8);

impl DType {
    pub const FLOAT32: Self = Self(1);
    pub const FLOAT64: Self = Self(2);
    pub const INT32: Self = Self(3);
    pub const UINT8: Self = Self(4);
    pub const INT16: Self = Self(5);
    pub const INT8: Self = Self(6);
    pub const STRING: Self = Self(7);
    pub const COMPLEX64: Self = Self(8);
    pub const INT64: Self = Self(9);
    pub const BOOL: Self = Self(10);
    pub const UINT16: Self = Self(17);
    pub const COMPLEX128: Self = Self(18);
    pub const FLOAT16: Self = Self(19);
    pub const RESOURCE: Self = Self(20);
    pub const VARIANT: Self = Self(21);
    pub const UINT32: Self = Self(22);
    pub const UINT64: Self = Self(23);

    pub fn from_number(number: i32) -> Result<Self> {
        match number {
            1..=33 => Ok(Self(number as u8)),
            ..=0 => Err(error!(Malformed, "the dtype is missing or invalid ({number})")),
            _ => Err(error!(Unsupported, "dtype number {number} is not one that this package knows")),
        }
    }

    pub fn number(self) -> i32 {
        i32::from(self.0)
    }

    pub fn name(self) -> &'static str {
        self.row().0
    }

    /// The bytes in one value. It is 0 for strings, variants and resources, whose values vary in size.
    pub fn size(self) -> usize {
        usize::from(self.row().1)
    }

    /// The number of the `TensorProto` field that holds values of this type, and their encoding.
    pub fn typed_field(self) -> (u32, Encoding) {
        (u32::from(self.row().2), self.row().3)
    }

    /// The bits that count, for the types that fill only part of their byte.
    pub fn low_bits_mask(self) -> Option<u8> {
        match self.0 {
            29 | 30 | 33 => Some(0x0f),
            31 | 32 => Some(0x03),
            _ => None,
        }
    }

    fn row(self) -> &'static (&'static str, u8, u8, Encoding) {
        &DTYPES[usize::from(self.0) - 1]
    }
}

impl From<DType> for &'static str {
    fn from(dtype: DType) -> Self {
        dtype.name()
    }
}

impl TryFrom<String> for DType {
    type Error = Error;

    fn try_from(name: String) -> Result<Self> {
        let index = DTYPES.iter().position(|row| row.0 == name);
        index.map(|index| Self(index as u8 + 1)).ok_or_else(|| error!(InvalidArgument, "\"{name}\" is not a dtype"))
    }
}

impl fmt::Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Debug for DType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
