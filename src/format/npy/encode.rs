//! Version 1.0 of the `.npy` format, with the same bytes as `numpy.save` writes.

use std::ops::Range;

use crate::bail;
use crate::batch::fit::{Rules, cast};
use crate::batch::foreign::{Foreign, Unit};
use crate::batch::{Tensors, Values};
use crate::error::Result;
use crate::protobuf::writer::Buffer;
use crate::tensor::{Class, DType};

const MAGIC: &[u8] = b"\x93NUMPY\x01\0";
const ALIGNMENT: usize = 64;
/// NumPy leaves this much room for the first size, so that rows can be appended in place.
const GROWTH_DIGITS: usize = 21;
const MAX_RANK: usize = 64;
const MAX_PADDED_BYTES: u64 = i32::MAX as u64;

/// The type of an array's items.
#[derive(Clone, Copy)]
pub struct Item {
    dtype: DType,
    /// In bytes. NumPy's strings all have the same width.
    pub width: usize,
    /// NumPy's letter and unit, if the integers are times.
    time: Option<(char, &'static str)>,
}

impl Item {
    /// A dtype that NumPy lacks is widened.
    pub fn new(dtype: DType, longest_string: usize) -> Self {
        let dtype = dtype.standard();
        Self { dtype, width: dtype.size().max(longest_string).max(1), time: None }
    }

    /// Dates, timestamps and durations keep their unit. NumPy has no time zones, so a timestamp is in UTC.
    pub fn of_type(self, foreign: Option<Foreign>) -> Self {
        let (letter, unit) = match foreign.filter(|_| self.dtype == DType::INT64) {
            Some(Foreign::Timestamp(unit, _) | Foreign::Date(unit)) => ('M', unit),
            Some(Foreign::Duration(unit) | Foreign::Time(unit)) => ('m', unit),
            _ => return self,
        };
        let unit = match unit {
            Unit::Day => "[D]",
            Unit::Second => "[s]",
            Unit::Millisecond => "[ms]",
            Unit::Microsecond => "[us]",
            Unit::Nanosecond => "[ns]",
        };
        Self { time: Some((letter, unit)), ..self }
    }

    pub fn write_header(self, shape: &[u64], out: &mut Buffer) -> Result<()> {
        if shape.len() > MAX_RANK {
            bail!(Unsupported, "NumPy allows at most {MAX_RANK} dimensions");
        }
        let letter = match self.dtype.class() {
            Class::Bool => 'b',
            Class::Signed => 'i',
            Class::Unsigned => 'u',
            Class::Float => 'f',
            Class::Complex => 'c',
            Class::Bytes => 'S',
        };
        let (letter, unit) = self.time.unwrap_or((letter, ""));
        let (order, width) = (if self.dtype.size() > 1 { '<' } else { '|' }, self.width);
        let sizes: Vec<_> = shape.iter().map(u64::to_string).collect();
        let tuple = sizes.join(", ") + if sizes.len() == 1 { "," } else { "" };
        let dict = format!("{{'descr': '{order}{letter}{width}{unit}', 'fortran_order': False, 'shape': ({tuple}), }}");
        let (prefix, room) = (MAGIC.len() + 2, sizes.first().map_or(0, |first| GROWTH_DIGITS - first.len()));
        let padded = (prefix + dict.len() + room + 1).next_multiple_of(ALIGNMENT) - prefix - 1;
        out.raw(MAGIC)?;
        out.raw(&(padded as u16 + 1).to_le_bytes())?;
        out.raw(format!("{dict:padded$}\n").as_bytes())
    }

    /// No string may be longer than the width.
    pub fn write_values(self, values: &Values, positions: Range<usize>, out: &mut Buffer) -> Result<()> {
        if values.offsets.is_some() {
            out.reserve(positions.len() * self.width)?;
            for position in positions {
                let end = out.0.len() + self.width;
                out.0.extend_from_slice(values.get(position));
                out.0.resize(end, 0);
            }
            return Ok(());
        }
        if values.leaf.dtype == self.dtype {
            return out.raw(values.slice(positions));
        }
        let size = values.leaf.dtype.size();
        let bytes = values.bytes.slice_with_length(positions.start * size, positions.len() * size);
        let widened = cast(&Values { bytes, ..values.clone() }, self.dtype.into(), Rules::default());
        out.raw(&widened.map_err(|failure| failure.error)?.bytes)
    }
}

/// It is 0 for numbers. Fails at a string that padding would change.
pub fn longest_string(values: &Values, positions: Range<usize>) -> Result<usize> {
    let mut longest = 0;
    for position in if values.offsets.is_some() { positions } else { 0..0 } {
        let string = values.get(position);
        if string.last() == Some(&0) {
            bail!(Unsupported, "a string ends in a zero byte, which NumPy would drop");
        }
        longest = longest.max(string.len());
    }
    Ok(longest)
}

/// A whole file that holds the tensor of one row.
pub fn file_of(tensors: &Tensors, row: usize) -> Result<Vec<u8>> {
    let (positions, mut out) = (tensors.range(row), Buffer::default());
    let item = Item::new(tensors.dtype(), longest_string(&tensors.values, positions.clone())?);
    let (count, width) = (positions.len(), item.width);
    if tensors.dtype() == DType::STRING && count as u64 * width as u64 > MAX_PADDED_BYTES {
        bail!(Limit, "{count} strings padded to {width} bytes each would be over 2 GiB");
    }
    item.write_header(&tensors.shape(row), &mut out)?;
    item.write_values(&tensors.values, positions, &mut out)?;
    Ok(out.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::batch::Builder;

    #[test]
    fn strings_are_padded_to_the_longest() {
        let mut builder = Builder::default();
        let strings = builder.tensor(0, DType::STRING, &[3]);
        [&b"a\0b"[..], b"", b"c"].into_iter().for_each(|string| strings.push_string(string).unwrap());
        let file = file_of(builder.finish(1).unwrap().view().tensors().unwrap(), 0).unwrap();
        assert!(file.starts_with(b"\x93NUMPY\x01\0v\0{'descr': '|S3', 'fortran_order': False, 'shape': (3,), }  "));
        assert_eq!(&file[127..], b"\na\0b\0\0\0c\0\0");
    }
}
