//! Single values, and how they compare.

use std::cmp::Ordering;

use crate::tensor::{DType, Number};

/// A truth value is the number 0 or 1. Strings are ordered by their bytes, and so text by its code points.
#[derive(Clone, Copy, Debug)]
pub enum Value<Bytes> {
    Number(Number, DType),
    String(Bytes),
}

impl Value<Vec<u8>> {
    pub fn borrowed(&self) -> Value<&[u8]> {
        match self {
            Self::Number(number, dtype) => Value::Number(*number, *dtype),
            Self::String(bytes) => Value::String(bytes),
        }
    }
}

impl Value<&[u8]> {
    pub fn integer(integer: u64) -> Self {
        Self::Number(Number::Integer(integer.into()), DType::UINT64)
    }

    pub fn owned(self) -> Value<Vec<u8>> {
        match self {
            Self::Number(number, dtype) => Value::Number(number, dtype),
            Self::String(bytes) => Value::String(bytes.to_vec()),
        }
    }

    #[inline]
    pub fn is_nan(self) -> bool {
        matches!(self, Self::Number(number, _) if number.is_nan())
    }

    /// As in JavaScript, NaN is false.
    #[inline]
    pub fn is_true(self) -> bool {
        matches!(self, Self::Number(number, _) if number.to_f64().abs() > 0.0)
    }

    /// A total order of all values but NaN, in which numbers come before strings.
    #[inline]
    pub fn order(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Number(a, _), Self::Number(b, _)) => a.partial_cmp(b).unwrap_or(Ordering::Equal),
            (Self::String(a), Self::String(b)) => a.cmp(b),
            (Self::Number(..), Self::String(_)) => Ordering::Less,
            (Self::String(_), Self::Number(..)) => Ordering::Greater,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Comparison {
    /// The comparison that gives the same result for swapped operands.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::LessOrEqual => Self::GreaterOrEqual,
            Self::Greater => Self::Less,
            Self::GreaterOrEqual => Self::LessOrEqual,
            symmetric => symmetric,
        }
    }

    /// No comparison holds between a number and a string, not even `!=`.
    #[inline]
    pub fn holds(self, left: Value<&[u8]>, right: Value<&[u8]>) -> bool {
        let order = match (left, right) {
            (Value::Number(a, _), Value::Number(b, _)) => a.partial_cmp(&b),
            (Value::String(a), Value::String(b)) => Some(a.cmp(b)),
            _ => return false,
        };
        order.map_or(self == Self::NotEqual, |order| match self {
            Self::Equal => order.is_eq(),
            Self::NotEqual => order.is_ne(),
            Self::Less => order.is_lt(),
            Self::LessOrEqual => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::GreaterOrEqual => order.is_ge(),
        })
    }
}
