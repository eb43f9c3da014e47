//! TensorFlow's data types: their names, sizes and typed fields in a `TensorProto`.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::error;
use crate::error::{Error, Result};

/// A data type, by its number in `tensorflow.DataType`. It crosses to JavaScript as its Python name.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "&'static str", try_from = "String")]
pub struct DType(u8);

/// How values stand in a `TensorProto`'s typed field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Varint,
    Fixed32,
    Fixed64,
    /// All values in one bytes field.
    Raw,
    /// One length-delimited field for each value.
    Delimited,
}

use Encoding::{Delimited, Fixed32, Fixed64, Raw, Varint};

/// Name, bytes a value, typed field and its encoding, in the order of the numbers from 1.
const TABLE: [(&str, u8, u8, Encoding); 33] = [
    ("float32", 4, 5, Fixed32),
    ("float64", 8, 6, Fixed64),
    ("int32", 4, 7, Varint),
    ("uint8", 1, 7, Varint),
    ("int16", 2, 7, Varint),
    ("int8", 1, 7, Varint),
    ("string", 0, 8, Delimited),
    ("complex64", 8, 9, Fixed32),
    ("int64", 8, 10, Varint),
    ("bool", 1, 11, Varint),
    ("qint8", 1, 7, Varint),
    ("quint8", 1, 7, Varint),
    ("qint32", 4, 7, Varint),
    ("bfloat16", 2, 13, Varint),
    ("qint16", 2, 7, Varint),
    ("quint16", 2, 7, Varint),
    ("uint16", 2, 7, Varint),
    ("complex128", 16, 12, Fixed64),
    ("float16", 2, 13, Varint),
    ("resource", 0, 14, Delimited),
    ("variant", 0, 15, Delimited),
    ("uint32", 4, 16, Varint),
    ("uint64", 8, 17, Varint),
    ("float8_e5m2", 1, 18, Raw),
    ("float8_e4m3fn", 1, 18, Raw),
    ("float8_e4m3fnuz", 1, 18, Raw),
    ("float8_e4m3b11fnuz", 1, 18, Raw),
    ("float8_e5m2fnuz", 1, 18, Raw),
    ("int4", 1, 7, Varint),
    ("uint4", 1, 7, Varint),
    ("int2", 1, 7, Varint),
    ("uint2", 1, 7, Varint),
    ("float4_e2m1fn", 1, 18, Raw),
];

impl DType {
    pub const FLOAT32: Self = Self(1);
    pub const INT32: Self = Self(3);
    pub const STRING: Self = Self(7);
    pub const INT64: Self = Self(9);
    pub const BOOL: Self = Self(10);
    pub const RESOURCE: Self = Self(20);
    pub const VARIANT: Self = Self(21);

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

    /// Bytes a value; 0 for strings, variants and resources, whose values vary in size.
    pub fn size(self) -> usize {
        usize::from(self.row().1)
    }

    /// The number of the `TensorProto` field that holds values of this type, and how they stand in it.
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
        &TABLE[usize::from(self.0) - 1]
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
        let index = TABLE.iter().position(|row| row.0 == name);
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
