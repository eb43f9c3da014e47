//! Reads a `TensorProto` in place, in either of its encodings.

use super::budget::{Budget, OBJECT_BYTES};
use super::{DType, Encoding, Items};
use crate::bail;
use crate::error::Result;
use crate::protobuf::reader::{Fields, Payload};

/// The largest size that a JavaScript number holds exactly.
pub const MAX_SIZE: u64 = (1 << 53) - 1;
/// As in TensorFlow.
const MAX_RANK: usize = 254;

pub struct TensorView<'a> {
    pub dtype: DType,
    /// The number of values; `u64::MAX` for any more.
    pub count: u64,
    /// `tensor_content`. Where it is empty, the values are in a typed field.
    pub content: &'a [u8],
    message: &'a [u8],
}

impl<'a> TensorView<'a> {
    /// Puts the shape into `shape`, which a hot loop uses again.
    pub fn parse(message: &'a [u8], shape: &mut Vec<u64>) -> Result<Self> {
        let (mut dtype, mut content) = (0, &message[..0]);
        shape.clear();
        let mut fields = Fields(message);
        while let Some(field) = fields.read()? {
            match field {
                (1, Payload::Varint(number)) => dtype = number as i32,
                (2, Payload::Bytes(bytes)) => merge_shape(bytes, shape)?,
                (4, Payload::Bytes(bytes)) => content = bytes,
                _ => {}
            }
        }
        Ok(Self { dtype: DType::from_number(dtype)?, count: count_of(shape), content, message })
    }

    /// Appends the values of a tensor of any dtype but `variant`.
    pub fn append_to(&self, items: &mut Items, budget: &mut Budget) -> Result<()> {
        match self.dtype {
            DType::RESOURCE => bail!(Unsupported, "a resource tensor is a handle into a running program, not data"),
            DType::STRING => self.append_strings(items, budget),
            dtype => {
                let length = self.count.saturating_mul(dtype.size() as u64);
                budget.spend(length)?;
                if self.content.is_empty() {
                    return self.append_typed(items, length as usize);
                }
                append_raw(dtype, self.content, length, items)
            }
        }
    }

    fn append_strings(&self, items: &mut Items, budget: &mut Budget) -> Result<()> {
        let mut last = &self.content[..0];
        let given = self.each_delimited(budget, |string, budget| {
            last = string;
            budget.spend(string.len() as u64)?;
            items.push_string(string)
        })?;
        budget.spend((self.count - given).saturating_mul(last.len() as u64))?;
        (given..self.count).try_for_each(|_| items.push_string(last))
    }

    /// Visits the bytes of each string or variant that is given, and says how many there were.
    pub fn each_delimited(
        &self,
        budget: &mut Budget,
        mut visit: impl FnMut(&'a [u8], &mut Budget) -> Result<()>,
    ) -> Result<u64> {
        budget.spend(self.count.saturating_mul(OBJECT_BYTES))?;
        if self.content.is_empty() {
            let (mut fields, mut given) = (Fields(self.message), 0);
            while let Some(field) = fields.read()? {
                if let (number, Payload::Bytes(bytes)) = field
                    && number == self.dtype.typed_field().0
                    && given < self.count
                {
                    visit(bytes, budget)?;
                    given += 1;
                }
            }
            return Ok(given);
        }
        // All the lengths stand first, then all the bytes.
        let (mut lengths, mut bytes) = (Fields(self.content), Fields(self.content));
        (0..self.count).try_for_each(|_| bytes.varint().map(drop))?;
        for _ in 0..self.count {
            visit(bytes.take(lengths.varint()?)?, budget)?;
        }
        if !bytes.0.is_empty() {
            bail!(Malformed, "a {} tensor holds more bytes than its lengths account for", self.dtype);
        }
        Ok(self.count)
    }

    /// With too few values the last repeats, with none all are zero, and extra ones are dropped.
    fn append_typed(&self, items: &mut Items, length: usize) -> Result<()> {
        let (size, start) = (self.dtype.size(), items.bytes.len());
        items.bytes.try_reserve(length)?;
        let bytes = &mut items.bytes;
        self.each_typed_run(|run| bytes.extend_from_slice(&run[..run.len().min(start + length - bytes.len())]))?;
        bytes.truncate(bytes.len() - (bytes.len() - start) % size);
        if bytes.len() == start {
            bytes.resize(start + length, 0);
        }
        let last = bytes.len().saturating_sub(size);
        while let lacking @ 1.. = start + length - bytes.len() {
            bytes.extend_from_within(last..last + lacking.min(bytes.len() - last));
        }
        normalize(self.dtype, &mut bytes[start..])
    }

    /// Visits the typed field's values as little-endian bytes.
    fn each_typed_run(&self, mut visit: impl FnMut(&[u8])) -> Result<()> {
        let (wanted, encoding) = self.dtype.typed_field();
        let narrow = |value: u64| if self.dtype == DType::BOOL { u64::from(value != 0) } else { value }.to_le_bytes();
        let (mut fields, mut raw) = (Fields(self.message), &self.message[..0]);
        while let Some((number, payload)) = fields.read()? {
            match (encoding, payload) {
                _ if number != wanted => {}
                (Encoding::Varint, Payload::Varint(value)) => visit(&narrow(value)[..self.dtype.size()]),
                (Encoding::Varint, Payload::Bytes(packed)) => {
                    let mut packed = Fields(packed);
                    while !packed.0.is_empty() {
                        visit(&narrow(packed.varint()?)[..self.dtype.size()]);
                    }
                }
                (Encoding::Fixed32, Payload::Fixed32(value)) | (Encoding::Fixed64, Payload::Fixed64(value)) => {
                    visit(value)
                }
                (Encoding::Fixed32, Payload::Bytes(packed)) if packed.len() % 4 == 0 => visit(packed),
                (Encoding::Fixed64, Payload::Bytes(packed)) if packed.len() % 8 == 0 => visit(packed),
                (Encoding::Raw, Payload::Bytes(bytes)) => raw = bytes,
                (_, Payload::Bytes(_)) => bail!(Malformed, "a packed list of floats ends inside a value"),
                _ => {}
            }
        }
        visit(raw);
        Ok(())
    }
}

/// Appends row-major bytes, which the shape says are `length` long.
pub fn append_raw(dtype: DType, content: &[u8], length: u64, items: &mut Items) -> Result<()> {
    if content.len() as u64 != length {
        bail!(Malformed, "a {dtype} tensor holds {} bytes, but its shape needs {length}", content.len());
    }
    let start = items.bytes.len();
    items.push_bytes(content)?;
    normalize(dtype, &mut items.bytes[start..])
}

/// Whether any bytes of the right length are values of this type, with nothing to check or mask.
pub fn needs_no_conversion(dtype: DType) -> bool {
    dtype.size() > 0 && dtype != DType::BOOL && dtype.low_bits_mask().is_none()
}

fn normalize(dtype: DType, bytes: &mut [u8]) -> Result<()> {
    if let Some(mask) = dtype.low_bits_mask() {
        bytes.iter_mut().for_each(|byte| *byte &= mask);
    } else if dtype == DType::BOOL && bytes.iter().fold(0, |all, byte| all | byte) > 1 {
        bail!(Malformed, "a bool is neither 0 nor 1");
    }
    Ok(())
}

/// Appends the dimensions in a `TensorShapeProto` that must be fully known.
pub fn merge_shape(message: &[u8], shape: &mut Vec<u64>) -> Result<()> {
    let mut fields = Fields(message);
    while let Some(field) = fields.read()? {
        match field {
            (2, Payload::Bytes(_)) if shape.len() == MAX_RANK => {
                bail!(Malformed, "a shape has over {MAX_RANK} dimensions")
            }
            (2, Payload::Bytes(dim)) => shape.push(size_of_dim(dim)?),
            (3, Payload::Varint(1..)) => bail!(Malformed, "a tensor has an unknown rank, which only a spec may"),
            _ => {}
        }
    }
    Ok(())
}

fn size_of_dim(message: &[u8]) -> Result<u64> {
    let (mut fields, mut size) = (Fields(message), 0);
    while let Some(field) = fields.read()? {
        if let (1, Payload::Varint(value)) = field {
            size = value as i64;
        }
    }
    checked_size(size)
}

pub fn checked_size(size: i64) -> Result<u64> {
    match u64::try_from(size) {
        Ok(size @ ..=MAX_SIZE) => Ok(size),
        Ok(_) => bail!(Limit, "a dimension of {size} is beyond what a JavaScript number holds exactly"),
        Err(_) => bail!(Malformed, "a dimension has the size {size}"),
    }
}

/// The number of values in a shape; `u64::MAX` for any more.
pub fn count_of(shape: &[u64]) -> u64 {
    shape.iter().fold(1, |count, size| count.saturating_mul(*size))
}
