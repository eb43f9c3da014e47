//! NumPy's dtypes, and the columns that their bytes become.

use serde_json::Value;

use super::time::Time;
use crate::batch::{Column, Leaf, RowError, RowResult};
use crate::error::{Error, Result};
use crate::format::text::quoted;
use crate::numbering::Numbering;
use crate::tensor::proto::count_of;
use crate::tensor::{DType, Items};
use crate::{bail, error};

const MAX_ITEM_BYTES: u64 = i32::MAX as u64;

/// The type of an array's items.
pub struct Item {
    pub size: usize,
    kind: Kind,
    is_big_endian: bool,
}

enum Kind {
    Number(DType),
    Time(Time),
    /// Bytes that are padded with zeros.
    Bytes,
    /// Bytes that NumPy does not interpret.
    Void,
    /// UTF-32 that is padded with zeros.
    Text,
    Structure(Vec<Part>),
}

/// One field of a structured dtype.
struct Part {
    name: String,
    offset: usize,
    shape: Vec<u64>,
    item: Item,
}

impl Item {
    /// `description` is the header's `descr`.
    pub fn parse(description: &Value) -> Result<Self> {
        match description {
            Value::String(code) => Self::of_code(code),
            Value::Array(parts) => Self::of_parts(parts),
            _ => Err(invalid_dtype()),
        }
    }

    /// A code is a byte order, a letter and a size, as in `<f4`.
    fn of_code(code: &str) -> Result<Self> {
        let unsupported = || error!(Unsupported, "TensorFlow has no dtype for NumPy's {}", quoted(code, 40));
        let (letter, rest) = code.trim_start_matches(['<', '>', '|', '=']).split_at_checked(1).unwrap_or_default();
        if letter == "O" {
            let error = error!(Unsupported, "it holds Python objects as a pickle, which is never run");
            return Err(error.with_advice("Save it with a dtype of numbers or text, as `array.astype(str)` gives"));
        }
        let (digits, unit) = rest.trim_end_matches(']').split_once('[').unwrap_or((rest, ""));
        let count = u64::from(digits.parse::<u32>().map_err(|_| unsupported())?);
        let number = |class| DType::try_from(format!("{class}{}", 8 * count)).map(Kind::Number).ok();
        let kind = match (letter, count) {
            ("b", 1) => Some(Kind::Number(DType::BOOL)),
            ("i", _) => number("int"),
            ("u", _) => number("uint"),
            ("f", _) => number("float"),
            ("c", _) => number("complex"),
            ("M" | "m", 8) => Some(Kind::Time(Time::new(unit, letter == "m"))),
            ("S" | "a", _) => Some(Kind::Bytes),
            ("V", _) => Some(Kind::Void),
            ("U", _) => Some(Kind::Text),
            _ => None,
        };
        let size = checked_size(if letter == "U" { 4 * count } else { count })?;
        Ok(Self { size, kind: kind.ok_or_else(unsupported)?, is_big_endian: code.starts_with('>') })
    }

    /// Each part is a name, a dtype and perhaps a shape. A name may come with a title, and padding has no name.
    fn of_parts(descriptions: &[Value]) -> Result<Self> {
        let (mut parts, mut names, mut size) = (Vec::new(), Numbering::default(), 0);
        for part in descriptions {
            let name = part[0].as_str().or(part[0][1].as_str()).ok_or_else(invalid_dtype)?;
            let item = Self::parse(&part[1]).map_err(|error| error.in_field(name))?;
            let shape = part.get(2).map_or(Some(Vec::new()), sizes_of).ok_or_else(invalid_dtype)?;
            let offset = size;
            size = checked_size(count_of(&shape).saturating_mul(item.size as u64).saturating_add(size as u64))?;
            if name.is_empty() && matches!(item.kind, Kind::Void) {
                continue;
            } else if names.number(name.as_bytes()) != parts.len() {
                return Err(invalid_dtype());
            }
            parts.push(Part { name: name.to_owned(), offset, shape, item });
        }
        Ok(Self { size, kind: Kind::Structure(parts), is_big_endian: false })
    }

    pub fn is_integer(&self) -> bool {
        matches!(self.kind, Kind::Number(DType::INT32 | DType::INT64 | DType::UINT32 | DType::UINT64))
    }

    /// The most memory that a tensor of these items takes. An empty string or list takes some too.
    pub fn memory(&self, shape: &[u64]) -> u64 {
        let own = match &self.kind {
            Kind::Number(_) | Kind::Time(_) => self.size as u64,
            Kind::Bytes | Kind::Void | Kind::Text => self.size as u64 + 4,
            Kind::Structure(parts) => {
                let of_part = |part: &Part| part.item.memory(&part.shape);
                parts.iter().map(of_part).fold(0, u64::saturating_add).max(self.size as u64)
            }
        };
        shape.iter().take_while(|size| **size > 0).fold(own.max(1), |bytes, size| bytes.saturating_mul(*size))
    }

    /// `bytes` are `rows` tensors of this shape, in row-major order. A structured dtype gives a struct of tensors.
    pub fn column(&self, bytes: &[u8], rows: usize, shape: &[u64]) -> RowResult<Column> {
        let per_row = count_of(shape) as usize;
        let each = (0..rows * per_row).map(|position| &bytes[position * self.size..][..self.size]);
        let mut items = Items::default();
        let values = match &self.kind {
            Kind::Number(dtype) => Column::leaf(*dtype, self.numbers(bytes, *dtype)?)?,
            Kind::Time(time) => time.column(self.numbers(bytes, DType::INT64)?.bytes, per_row, shape.is_empty())?,
            Kind::Bytes | Kind::Void => {
                for string in each {
                    items.push_string(if matches!(self.kind, Kind::Void) { string } else { unpadded(string) })?;
                }
                Column::leaf(DType::STRING, items)?
            }
            Kind::Text => {
                let mut text = String::new();
                for (position, string) in each.enumerate() {
                    self.decode_text(string, &mut text).map_err(|error| RowError::new(position / per_row, error))?;
                    items.push_string(text.as_bytes())?;
                }
                Column::leaf(Leaf::TEXT, items)?
            }
            Kind::Structure(parts) => {
                let mut columns = Vec::new();
                for Part { name, offset, shape: inner, item } in parts {
                    let length = item.size * count_of(inner) as usize;
                    items.bytes.clear();
                    each.clone().try_for_each(|whole| items.push_bytes(&whole[*offset..][..length]))?;
                    let column = item.column(&items.bytes, rows, &[shape, inner].concat());
                    columns.push(column.map_err(|error| error.in_field(name))?.named(name));
                }
                return Ok(Column::structure(None, columns, rows, None)?);
            }
        };
        Ok(values.into_tensors(shape, rows)?)
    }

    fn numbers(&self, bytes: &[u8], dtype: DType) -> Result<Items> {
        let mut items = Items::default();
        items.push_bytes(bytes)?;
        if dtype == DType::BOOL {
            items.bytes.iter_mut().for_each(|byte| *byte = u8::from(*byte != 0));
        } else if self.is_big_endian {
            items.bytes.chunks_exact_mut(dtype.complex_part().unwrap_or(dtype).size()).for_each(<[u8]>::reverse);
        }
        Ok(items)
    }

    fn decode_text(&self, string: &[u8], text: &mut String) -> Result<()> {
        text.clear();
        text.try_reserve(string.len())?;
        for unit in string[..unpadded(string).len().next_multiple_of(4)].as_chunks().0 {
            let code = if self.is_big_endian { u32::from_be_bytes(*unit) } else { u32::from_le_bytes(*unit) };
            let Some(character) = char::from_u32(code) else {
                bail!(Malformed, "the text holds U+{code:04X}, which is not a character");
            };
            text.push(character);
        }
        Ok(())
    }
}

pub fn sizes_of(shape: &Value) -> Option<Vec<u64>> {
    shape.as_array()?.iter().map(Value::as_u64).collect()
}

fn unpadded(string: &[u8]) -> &[u8] {
    &string[..string.iter().rposition(|byte| *byte != 0).map_or(0, |last| last + 1)]
}

fn checked_size(bytes: u64) -> Result<usize> {
    if bytes > MAX_ITEM_BYTES {
        bail!(Limit, "the header claims that one item has 2 GiB or more");
    }
    Ok(bytes as usize)
}

fn invalid_dtype() -> Error {
    error!(Malformed, "the header's dtype is not valid")
}
