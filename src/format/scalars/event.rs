//! Finds the scalars in an `Event`. It is read in place, since a log may be mostly pictures and graphs.

use crate::error;
use crate::error::{Error, Reason, Result};
use crate::numbering::Numbering;
use crate::protobuf::reader::{Fields, Payload};
use crate::tensor::budget::Budget;
use crate::tensor::proto::TensorView;
use crate::tensor::{Class, DType, Items};

const SCALARS_PLUGIN: &[u8] = b"scalars";
const DATA_CLASS_SCALAR: u64 = 1;

pub struct Scalar<'a> {
    pub tag: &'a str,
    pub step: i64,
    pub wall_time: f64,
    pub value: f64,
}

/// Reads the events of one run.
#[derive(Default)]
pub struct EventReader {
    /// The tags that have had metadata, and whether that made each a scalar. A writer may give it only once.
    tags: Numbering,
    are_scalars: Vec<bool>,
    shape: Vec<u64>,
    number: Items,
}

impl EventReader {
    pub fn read(&mut self, event: &[u8], take: &mut dyn FnMut(Scalar) -> Result<()>) -> Result<()> {
        let (mut fields, mut wall_time, mut step) = (Fields(event), 0.0, 0);
        while let Some(field) = fields.read().map_err(|_| not_an_event())? {
            match field {
                (1, Payload::Fixed64(bytes)) => wall_time = DType::FLOAT64.read(bytes).to_f64(),
                (2, Payload::Varint(number)) => step = number as i64,
                (1 | 2, _) => return Err(not_an_event()),
                _ => {}
            }
        }
        each_field(event, 5, &mut |summary| {
            each_field(summary, 1, &mut |value| match self.scalar(value)? {
                Some((tag, value)) => take(Scalar { tag, step, wall_time, value }),
                None => Ok(()),
            })
        })
    }

    /// The tag and the number of a `Summary.Value`, if it is a scalar.
    fn scalar<'a>(&mut self, value: &'a [u8]) -> Result<Option<(&'a str, f64)>> {
        let (mut fields, mut tag, mut number, mut tensor, mut is_scalar) =
            (Fields(value), &value[..0], None, None, None);
        while let Some(field) = fields.read()? {
            match field {
                (1, Payload::Bytes(bytes)) => tag = bytes,
                (2, Payload::Fixed32(bytes)) => number = Some(DType::FLOAT32.read(bytes).to_f64()),
                (8, Payload::Bytes(bytes)) => tensor = Some(bytes),
                (9, Payload::Bytes(metadata)) => is_scalar = describes_scalar(metadata)?,
                _ => {}
            }
        }
        let text = || str::from_utf8(tag).map_err(|_| error!(Malformed, "a tag is not UTF-8"));
        match is_scalar {
            Some(is_scalar) => *self.tags.item(tag, &mut self.are_scalars, || is_scalar) = is_scalar,
            None => is_scalar = self.tags.get(tag).map(|known| self.are_scalars[known]),
        }
        if let Some(tensor) = tensor.filter(|_| is_scalar != Some(false)) {
            let name = text()?;
            number = self.only_number(tensor, is_scalar.is_some()).map_err(|error| error.in_field(name))?;
        }
        number.map(|number| Ok((text()?, number))).transpose()
    }

    /// Unless its metadata declares it a scalar, a tensor is one if it is a number of rank 0.
    fn only_number(&mut self, tensor: &[u8], is_declared: bool) -> Result<Option<f64>> {
        let tensor = TensorView::parse(tensor, &mut self.shape)?;
        let is_number = tensor.count == 1 && !matches!(tensor.dtype.class(), Class::Bytes | Class::Complex);
        if !(is_declared || is_number && self.shape.is_empty()) {
            return Ok(None);
        } else if !is_number {
            return Err(error!(Malformed, "it is logged as a scalar, but is {} {:?}", tensor.dtype, self.shape));
        }
        self.number.bytes.clear();
        tensor.append_to(&mut self.number, &mut Budget::default())?;
        Ok(Some(tensor.dtype.read(&self.number.bytes).to_f64()))
    }
}

/// It is `None` if the `SummaryMetadata` names no plugin.
fn describes_scalar(metadata: &[u8]) -> Result<Option<bool>> {
    let (mut fields, mut is_scalar) = (Fields(metadata), None);
    while let Some(field) = fields.read()? {
        match field {
            (1, Payload::Bytes(plugin)) => each_field(plugin, 1, &mut |name| {
                is_scalar = (!name.is_empty()).then_some(name == SCALARS_PLUGIN);
                Ok(())
            })?,
            (4, Payload::Varint(DATA_CLASS_SCALAR)) => return Ok(Some(true)),
            _ => {}
        }
    }
    Ok(is_scalar)
}

/// Visits the messages or strings that have this field number.
fn each_field(message: &[u8], wanted: u32, visit: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
    let mut fields = Fields(message);
    while let Some(field) = fields.read()? {
        if let (number, Payload::Bytes(bytes)) = field
            && number == wanted
        {
            visit(bytes)?;
        }
    }
    Ok(())
}

fn not_an_event() -> Error {
    error!(Malformed, "this is not an event of a TensorBoard log, so it has no scalars")
        .with_reason(Reason::WrongRecordKind)
        .with_advice("Leave out `records`")
        .with_option("records")
        .about_valid_record()
}
