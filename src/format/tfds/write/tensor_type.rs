//! Reads an inferred type as TFDS thinks of it: some dimensions, and inside them a dict or values of one dtype.

use arrow_schema::{DataType, Field};

use crate::batch::field::LENGTH;
use crate::batch::infer::alternatives;
use crate::batch::{FieldExt, Leaf, Role};
use crate::dataset::FieldPath;
use crate::tensor::{Class, DType};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    Fixed(u64),
    Varies,
    /// The type does not tell, as when there were no such lists.
    Unknown,
}

impl Size {
    pub fn fixed(self) -> Option<u64> {
        if let Self::Fixed(size) = self { Some(size) } else { None }
    }

    pub fn suits(self, declared: Option<u64>) -> bool {
        self == Self::Unknown || declared.is_none() || declared == self.fixed()
    }
}

#[derive(Clone)]
pub struct TensorType<'a> {
    pub sizes: Vec<Size>,
    pub content: Content<'a>,
}

#[derive(Clone, Copy)]
pub enum Content<'a> {
    /// There were no values.
    Nothing,
    Values(Leaf),
    Dict(&'a Field),
}

impl<'a> TensorType<'a> {
    /// Where types differ, the first wins, and encoding refuses the first value of another.
    pub fn of(mut field: &'a Field) -> Self {
        let mut sizes = Vec::new();
        let content = loop {
            let types = alternatives(field);
            let Some(first) = types.first().copied() else { break Content::Nothing };
            let values = first.child("values").and_then(|values| alternatives(values).first()?.items());
            field = match (first.data_type(), first.role()) {
                (DataType::List(items), _) => {
                    let varies = if first.entry(LENGTH).is_some() { Size::Varies } else { Size::Unknown };
                    sizes.push(first.common_length().map_or(varies, Size::Fixed));
                    items
                }
                (_, Some(Role::Optional)) if let Some(value) = first.child("value") => value,
                (_, Some(Role::Ragged)) if let Some(values) = values => {
                    let levels = first.child("rowSplits").map_or(0, |splits| splits.children().len());
                    sizes.extend(vec![Size::Unknown; levels + 1]);
                    values
                }
                (DataType::Struct(_), _) => break Content::Dict(first),
                _ => {
                    let leaves = types.iter().filter_map(|each| each.leaf());
                    break leaves.reduce(join).map_or(Content::Nothing, Content::Values);
                }
            };
        };
        Self { sizes, content }
    }

    /// Everything in this type that is not a dict, with its path from here and all the dimensions around it.
    pub fn leaves(&self) -> Vec<(FieldPath, Self)> {
        let Content::Dict(dict) = self.content else { return vec![(Vec::new(), self.clone())] };
        let leaves_of = |field: &'a Field| {
            Self::of(field).leaves().into_iter().map(move |(path, leaf)| {
                let sizes = [&self.sizes[..], &leaf.sizes].concat();
                ([vec![field.name().clone()], path].concat(), Self { sizes, ..leaf })
            })
        };
        dict.children().iter().flat_map(|field| leaves_of(field)).collect()
    }

    pub fn dtype(&self) -> Option<DType> {
        if let Content::Values(leaf) = self.content { Some(leaf.dtype) } else { None }
    }

    /// Whether the first dimensions may be declared so.
    pub fn starts_with(&self, declared: &[Option<u64>]) -> bool {
        // Below a list that is always empty there may be any further dimensions.
        (self.sizes.len() >= declared.len() || matches!(self.content, Content::Nothing))
            && self.sizes.iter().zip(declared).all(|(size, declared)| size.suits(*declared))
    }
}

/// A dtype for the numbers of both. Encoding still refuses a number that it would change.
fn join(first: Leaf, second: Leaf) -> Leaf {
    let has = |dtype| first.dtype == dtype || second.dtype == dtype;
    match (first.dtype.class(), second.dtype.class()) {
        (Class::Signed | Class::Unsigned, Class::Signed | Class::Unsigned) if has(DType::UINT64) => {
            DType::UINT64.into()
        }
        (Class::Signed | Class::Unsigned, Class::Signed | Class::Unsigned) => DType::INT64.into(),
        (Class::Signed | Class::Unsigned | Class::Float, Class::Signed | Class::Unsigned | Class::Float) => {
            DType::FLOAT64.into()
        }
        _ => first,
    }
}
