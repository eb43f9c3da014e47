//! The number that a value of any dtype stands for.

use std::cmp::Ordering;

use super::DType;

/// What the values of a dtype are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Bool,
    Signed,
    Unsigned,
    Float,
    Complex,
    /// Strings, and also variants and resources, whose values vary in size.
    Bytes,
}

/// A number that compares exactly with any other, whichever dtypes the two came from.
#[derive(Clone, Copy, Debug)]
pub enum Number {
    Integer(i128),
    Float(f64),
}

/// Where a narrow float format has its NaN. Only the IEEE formats have infinities.
#[derive(PartialEq)]
enum Nan {
    Ieee,
    AllOnes,
    NegativeZero,
    None,
}

impl DType {
    #[inline]
    pub fn class(self) -> Class {
        match self.number() {
            10 => Class::Bool,
            3 | 5 | 6 | 9 | 11 | 13 | 15 | 29 | 31 => Class::Signed,
            4 | 12 | 16 | 17 | 22 | 23 | 30 | 32 => Class::Unsigned,
            8 | 18 => Class::Complex,
            7 | 20 | 21 => Class::Bytes,
            _ => Class::Float,
        }
    }

    /// The number of bits that a value has, which is less than its bytes hold for `bool` and the narrowest dtypes.
    pub fn bits(self) -> u32 {
        match self.low_bits_mask() {
            Some(mask) => mask.count_ones(),
            None if self == Self::BOOL => 1,
            None => 8 * self.size() as u32,
        }
    }

    /// The dtype of each of the two parts of a complex number.
    pub fn complex_part(self) -> Option<Self> {
        match self {
            Self::COMPLEX64 => Some(Self::FLOAT32),
            Self::COMPLEX128 => Some(Self::FLOAT64),
            _ => None,
        }
    }

    /// The narrowest dtype that Arrow, Parquet and NumPy have, and that holds every value of this one.
    pub fn standard(self) -> Self {
        match (self.class(), self.size()) {
            (Class::Signed, 1) => Self::INT8,
            (Class::Signed, 2) => Self::INT16,
            (Class::Signed, 4) => Self::INT32,
            (Class::Unsigned, 1) => Self::UINT8,
            (Class::Unsigned, 2) => Self::UINT16,
            (Class::Float, 1 | 2) if self != Self::FLOAT16 => Self::FLOAT32,
            _ => self,
        }
    }

    /// Reads one value from its little-endian bytes. The dtype must be neither complex nor a string.
    #[inline]
    pub fn read(self, bytes: &[u8]) -> Number {
        let word = match *bytes {
            [a] => u64::from(a),
            [a, b] => u64::from(u16::from_le_bytes([a, b])),
            [a, b, c, d] => u64::from(u32::from_le_bytes([a, b, c, d])),
            _ => u64::from_le_bytes(bytes.first_chunk().copied().unwrap_or_default()),
        };
        match self {
            Self::INT64 => Number::Integer((word as i64).into()),
            Self::UINT8 => Number::Integer(word.into()),
            Self::FLOAT32 => Number::Float(f32::from_bits(word as u32).into()),
            Self::FLOAT64 => Number::Float(f64::from_bits(word)),
            _ => self.read_other(word),
        }
    }

    fn read_other(self, word: u64) -> Number {
        let spare_bits = 64_u32.saturating_sub(self.bits()).min(63);
        match self.class() {
            Class::Bool => Number::Integer((word != 0).into()),
            Class::Signed => Number::Integer(((word << spare_bits) as i64 >> spare_bits).into()),
            Class::Float => Number::Float(self.narrow_float(word as u32)),
            _ => Number::Integer((word << spare_bits >> spare_bits).into()),
        }
    }

    fn narrow_float(self, bits: u32) -> f64 {
        let (exponent_bits, mantissa_bits, bias, nan) = match self.name() {
            "float16" => (5, 10, 15, Nan::Ieee),
            "bfloat16" => (8, 7, 127, Nan::Ieee),
            "float8_e5m2" => (5, 2, 15, Nan::Ieee),
            "float8_e4m3fn" => (4, 3, 7, Nan::AllOnes),
            "float8_e4m3fnuz" => (4, 3, 8, Nan::NegativeZero),
            "float8_e4m3b11fnuz" => (4, 3, 11, Nan::NegativeZero),
            "float8_e5m2fnuz" => (5, 2, 16, Nan::NegativeZero),
            _ => (2, 1, 1, Nan::None),
        };
        let sign_bit = 1_u32 << (exponent_bits + mantissa_bits);
        let (sign, magnitude) = (if bits & sign_bit == 0 { 1.0 } else { -1.0 }, bits & (sign_bit - 1));
        let exponent = (magnitude >> mantissa_bits) as i32;
        let fraction = f64::from(magnitude % (1 << mantissa_bits)) / f64::from(1 << mantissa_bits);
        match nan {
            Nan::Ieee if exponent == (1 << exponent_bits) - 1 && fraction == 0.0 => sign * f64::INFINITY,
            // A NaN keeps its sign and its payload, so that a widened one can be narrowed to the same bits.
            Nan::Ieee if exponent == (1 << exponent_bits) - 1 => {
                f64::from_bits(f64::NAN.to_bits() | (1.0 + fraction).to_bits()).copysign(sign)
            }
            Nan::AllOnes if magnitude == sign_bit - 1 => f64::NAN.copysign(sign),
            Nan::NegativeZero if bits == sign_bit => f64::NAN,
            _ if exponent == 0 => sign * fraction * 2_f64.powi(1 - bias),
            _ => sign * (1.0 + fraction) * 2_f64.powi(exponent - bias),
        }
    }
}

impl Number {
    /// The nearest float64.
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Integer(integer) => integer as f64,
            Self::Float(float) => float,
        }
    }

    /// The same number as an integer, if it is a whole one.
    pub fn to_integer(self) -> Option<i128> {
        match self {
            Self::Integer(integer) => Some(integer),
            Self::Float(float) => (float.fract() == 0.0 && float.abs() < 1e38).then_some(float as i128),
        }
    }

    pub fn is_nan(self) -> bool {
        matches!(self, Self::Float(float) if float.is_nan())
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl PartialOrd for Number {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match (*self, *other) {
            (Self::Integer(a), Self::Integer(b)) => Some(a.cmp(&b)),
            (Self::Float(a), Self::Float(b)) => a.partial_cmp(&b),
            // If the rounded integer equals the float, the float is whole, and the two can be compared as integers.
            (Self::Integer(a), Self::Float(b)) => Some((a as f64).partial_cmp(&b)?.then_with(|| a.cmp(&(b as i128)))),
            (Self::Float(_), Self::Integer(_)) => other.partial_cmp(self).map(Ordering::reverse),
        }
    }
}

impl std::fmt::Display for Number {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Integer(integer) => integer.fmt(f),
            Self::Float(float) => f.write_str(ryu_js::Buffer::new().format(*float)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(dtype: &str, bytes: &[u8]) -> f64 {
        DType::try_from(dtype.to_owned()).unwrap().read(bytes).to_f64()
    }

    #[test]
    fn narrow_dtypes_have_the_values_of_their_specifications() {
        assert_eq!(read("float16", &[0xff, 0x7b]), 65504.0);
        assert_eq!(read("float16", &[0x00, 0xfc]), f64::NEG_INFINITY);
        assert_eq!(read("bfloat16", &[0xc0, 0xbf]), -1.5);
        assert_eq!(read("float8_e4m3fn", &[0x7e]), 448.0);
        assert!(read("float8_e4m3fnuz", &[0x80]).is_nan());
        assert_eq!(read("float4_e2m1fn", &[0x07]), 6.0);
        assert_eq!((read("int4", &[0x0f]), read("uint4", &[0x0f]), read("int2", &[0x02])), (-1.0, 15.0, -2.0));
    }

    #[test]
    fn an_integer_is_not_rounded_to_be_compared_with_a_float() {
        let (odd, even) = (Number::Integer((1 << 53) + 1), Number::Float(9_007_199_254_740_992.0));
        assert!(odd > even);
        assert!(even < odd);
        assert!(Number::Integer(1 << 53) == even);
        assert_eq!(odd.partial_cmp(&Number::Float(f64::NAN)), None);
    }
}
