//! Opens a `CompressedElement`, in today's layout and in that of TensorFlow 2.9.

use super::budget::{Budget, OBJECT_BYTES};
use super::proto::{append_raw, count_of, merge_shape};
use super::stored::Stored;
use super::{DType, Items, Tensor};
use crate::bail;
use crate::codec::snappy::decompress_block;
use crate::codec::snappy_framing::uncompressed_length;
use crate::error::Result;
use crate::protobuf::reader::{Fields, Payload};

pub struct Element<'a> {
    data: &'a [u8],
    components: Vec<Component>,
    version: i32,
}

struct Component {
    dtype: DType,
    shape: Vec<u64>,
    /// One for each string, else one for all.
    sizes: Vec<u64>,
    /// The older layout's one size. There a string component is a whole `TensorProto`.
    old_size: Option<u64>,
}

pub fn uncompress(message: &[u8], budget: &mut Budget) -> Result<Vec<Stored>> {
    Element::parse(message)?.uncompress(budget)
}

impl<'a> Element<'a> {
    pub fn parse(message: &'a [u8]) -> Result<Self> {
        let mut element = Self { data: &[], components: Vec::new(), version: 0 };
        let mut fields = Fields(message);
        while let Some(field) = fields.read()? {
            match field {
                (1, Payload::Bytes(data)) => element.data = data,
                (2, Payload::Bytes(component)) => {
                    element.components.try_reserve(1)?;
                    element.components.push(Component::parse(component)?);
                }
                (3, Payload::Varint(version)) => element.version = version as i32,
                _ => {}
            }
        }
        Ok(element)
    }

    pub fn dtypes(&self) -> Vec<DType> {
        self.components.iter().map(|component| component.dtype).collect()
    }

    /// Whether this is more than some other message that happens to parse.
    pub fn is_plausible(&self) -> bool {
        !self.components.is_empty() && (self.version != 0 || Fields(self.data).varint() == Ok(self.length()))
    }

    fn length(&self) -> u64 {
        self.components.iter().fold(0, |sum, component| sum.saturating_add(component.length()))
    }

    fn uncompress(self, budget: &mut Budget) -> Result<Vec<Stored>> {
        if self.version != 0 {
            bail!(Unsupported, "this CompressedElement has version {}, and only 0 is known", self.version);
        }
        let length = uncompressed_length(self.data, self.data.len() as u64, budget.left())?;
        if length as u64 != self.length() {
            bail!(Malformed, "a CompressedElement holds {length} bytes, but its components need {}", self.length());
        }
        let mut plain = Vec::new();
        plain.try_reserve_exact(length)?;
        plain.resize(length, 0);
        if decompress_block(self.data, &mut plain) != (length, true) {
            bail!(Malformed, "the snappy data of a CompressedElement is damaged");
        }
        let mut rest = Fields(&plain);
        let read = |(index, component): (usize, Component)| {
            component.read(&mut rest, budget).map_err(|error| error.in_field(&format!("[{index}]")))
        };
        self.components.into_iter().enumerate().map(read).collect()
    }
}

impl Component {
    fn parse(message: &[u8]) -> Result<Self> {
        let (mut dtype, mut shape, mut sizes, mut old_size) = (0, Vec::new(), Vec::new(), None);
        let mut fields = Fields(message);
        while let Some(field) = fields.read()? {
            match field {
                (1, Payload::Varint(number)) => dtype = number as i32,
                (2, Payload::Bytes(bytes)) => merge_shape(bytes, &mut shape)?,
                (3, Payload::Varint(size)) => old_size = Some(size),
                (4, Payload::Varint(size)) => sizes.push(size),
                (4, Payload::Bytes(packed)) => {
                    sizes.try_reserve(packed.len())?;
                    let mut packed = Fields(packed);
                    while !packed.0.is_empty() {
                        sizes.push(packed.varint()?);
                    }
                }
                _ => {}
            }
        }
        Ok(Self { dtype: DType::from_number(dtype)?, shape, sizes, old_size })
    }

    fn length(&self) -> u64 {
        self.old_size.unwrap_or_else(|| self.sizes.iter().fold(0, |sum, size| sum.saturating_add(*size)))
    }

    fn read(self, rest: &mut Fields, budget: &mut Budget) -> Result<Stored> {
        let bytes = rest.take(self.length())?;
        let Self { dtype, shape, sizes, old_size } = self;
        let (count, mut items) = (count_of(&shape), Items::default());
        budget.spend(bytes.len() as u64)?;
        if dtype.size() > 0 {
            append_raw(dtype, bytes, count.saturating_mul(dtype.size() as u64), &mut items)?;
        } else if dtype != DType::STRING || old_size.is_some() {
            return Stored::parse(bytes, budget);
        } else if sizes.len() as u64 == count {
            budget.spend(count * OBJECT_BYTES)?;
            let mut strings = Fields(bytes);
            sizes.iter().try_for_each(|size| items.push_string(strings.take(*size)?))?;
        } else {
            bail!(Malformed, "a string component has {} lengths, but its shape needs {count}", sizes.len());
        }
        Ok(Stored::Dense(Tensor { dtype, shape, items }))
    }
}
