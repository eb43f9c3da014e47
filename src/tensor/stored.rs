//! A component as it is stored, before a spec says what its variants mean.

use super::budget::Budget;
use super::proto::TensorView;
use super::{DType, Items, Tensor, compressed};
use crate::bail;
use crate::error::Result;
use crate::protobuf::reader::{Fields, Payload};

pub enum Stored {
    Dense(Tensor),
    /// A variant tensor: its shape, and its items in row-major order.
    Variants(Vec<u64>, Vec<Variant>),
}

pub enum Variant {
    /// The splits, outermost first, then the flat values.
    Ragged(Vec<Tensor>),
    /// A third of a sparse tensor.
    Tensor(Tensor),
    Optional(Option<Vec<Stored>>),
    Compressed(Vec<Stored>),
}

impl Stored {
    /// Reads a `TensorProto`.
    pub fn parse(message: &[u8], budget: &mut Budget) -> Result<Self> {
        let mut shape = Vec::new();
        let view = TensorView::parse(message, &mut shape)?;
        if view.dtype != DType::VARIANT {
            let mut items = Items::default();
            view.append_to(&mut items, budget)?;
            return Ok(Self::Dense(Tensor { dtype: view.dtype, shape, items }));
        }
        let mut variants = Vec::new();
        let given = view.each_delimited(budget, |bytes, budget| {
            variants.push(budget.nested(|budget| Variant::parse(bytes, budget))?);
            Ok(())
        })?;
        if given < view.count {
            bail!(Malformed, "a variant tensor holds {given} items, but its shape needs {}", view.count);
        }
        Ok(Self::Variants(shape, variants))
    }

    pub fn shape(&self) -> &[u64] {
        match self {
            Self::Dense(Tensor { shape, .. }) | Self::Variants(shape, _) => shape,
        }
    }

    pub fn dtype(&self) -> DType {
        match self {
            Self::Dense(tensor) => tensor.dtype,
            Self::Variants(..) => DType::VARIANT,
        }
    }
}

impl Variant {
    /// Reads a `VariantTensorDataProto`.
    fn parse(message: &[u8], budget: &mut Budget) -> Result<Self> {
        let (mut type_name, mut metadata, mut held) = (&message[..0], &message[..0], Vec::new());
        let mut fields = Fields(message);
        while let Some(field) = fields.read()? {
            match field {
                (1, Payload::Bytes(bytes)) => type_name = bytes,
                (2, Payload::Bytes(bytes)) => metadata = bytes,
                (3, Payload::Bytes(bytes)) => {
                    budget.spend(super::budget::OBJECT_BYTES)?;
                    held.push(Stored::parse(bytes, budget)?);
                }
                _ => {}
            }
        }
        Ok(match (type_name, metadata) {
            // Before 2.4, a ragged tensor was a vector of wrapped tensors inside a wrapped tensor.
            (b"tensorflow::Tensor", _) => match <[Stored; 1]>::try_from(held) {
                Ok([Stored::Dense(tensor)]) => Self::Tensor(tensor),
                Ok([Stored::Variants(_, parts)]) => Self::Ragged(unwrapped(parts)?),
                Err(_) => bail!(Malformed, "a variant that wraps a tensor does not hold exactly one"),
            },
            (b"RaggedTensorVariant", _) => Self::Ragged(held.into_iter().map(dense).collect::<Result<_>>()?),
            (b"tensorflow::data::Optional", [1]) => Self::Optional(Some(held)),
            (b"tensorflow::data::Optional", [0]) => Self::Optional(None),
            (b"tensorflow::data::Optional", _) => bail!(Malformed, "an optional does not say whether it holds a value"),
            (b"tensorflow.data.CompressedElement", _) => Self::Compressed(compressed::uncompress(metadata, budget)?),
            (b"tensorflow::DatasetVariantWrapper", _) => return Err(nested_dataset()),
            (b"tensorflow::TensorList", _) => {
                let error = crate::error!(
                    Unsupported,
                    "a TensorArray (a variant of type tensorflow::TensorList) cannot be read"
                );
                return Err(
                    error.with_advice("In TensorFlow, call `stack()` on it in a `map`, and save the dataset again")
                );
            }
            _ => bail!(Unsupported, "a variant of type \"{}\" cannot be read", type_name.escape_ascii()),
        })
    }
}

pub fn nested_dataset() -> crate::error::Error {
    let advice = "Flatten it before saving, as with `flat_map(lambda window: window.batch(n))`";
    crate::error!(
        Unsupported,
        "this is a nested dataset (from `window`), which TensorFlow saves without its data. {advice}"
    )
}

fn dense(stored: Stored) -> Result<Tensor> {
    match stored {
        Stored::Dense(tensor) => Ok(tensor),
        Stored::Variants(..) => bail!(Unsupported, "a ragged tensor of variants cannot be read"),
    }
}

/// The tensors in variants that each wrap one.
pub fn unwrapped(variants: Vec<Variant>) -> Result<Vec<Tensor>> {
    let unwrap = |variant| match variant {
        Variant::Tensor(tensor) => Ok(tensor),
        _ => bail!(Malformed, "a variant holds something else where a plain tensor belongs"),
    };
    variants.into_iter().map(unwrap).collect()
}
