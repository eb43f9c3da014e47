//! The values that one path has in a batch, as nested lists with no structs among them.

use std::ops::Range;

use arrow_buffer::{NullBuffer, OffsetBuffer};

use crate::batch::Tensors;
use crate::error::Result;
use crate::ops::digest::encoder::{Encoder, Numbers, tag};
use crate::tensor::DType;

/// The [`Leaf::depth`] of a row that has a number or a string.
const HAS_VALUE: usize = usize::MAX;

pub struct Leaf {
    pub nulls: Option<NullBuffer>,
    pub kind: Kind,
}

pub enum Kind {
    Tensors(Tensors, Numbers),
    List(OffsetBuffer<i32>, Box<Leaf>),
    /// One position of lists that stand for tuples.
    Item(OffsetBuffer<i32>, usize, Box<Leaf>),
    /// The types of a choice, or the fields whose names give the same path. With none, no row has a value.
    Several(Vec<Leaf>),
    /// An object with no values, which a table may store as `true`.
    EmptyObject {
        is_true: bool,
    },
}

/// Where a list of one value counts as that value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unwrapping {
    Nowhere,
    /// Only if it is all that the field holds, as for a feature. Elsewhere it is part of a shape.
    Outermost,
    /// Each step of a feature list is a feature.
    Everywhere,
}

impl Unwrapping {
    fn inside(self) -> Self {
        if self == Self::Everywhere { self } else { Self::Nowhere }
    }

    /// The number of dimensions that remain.
    fn rank(self, tensors: &Tensors, row: usize) -> usize {
        let applies = self == Self::Everywhere || self == Self::Outermost && tensors.rank() == 1;
        let ones = || tensors.dimensions(row).rev().take_while(|size| *size == 1).count();
        tensors.rank() - if applies && tensors.dtype().complex_part().is_none() { ones() } else { 0 }
    }
}

fn items(offsets: &OffsetBuffer<i32>, row: usize) -> Range<usize> {
    offsets[row] as usize..offsets[row + 1] as usize
}

impl Leaf {
    pub const NOTHING: Self = Self { nulls: None, kind: Kind::Several(Vec::new()) };

    pub fn join(&mut self, other: Self) {
        match &mut self.kind {
            Kind::Several(leaves) if leaves.is_empty() => *self = other,
            Kind::Several(leaves) => leaves.push(other),
            _ => self.kind = Kind::Several(vec![std::mem::replace(self, Self::NOTHING), other]),
        }
    }

    #[inline]
    fn is_valid(&self, row: usize) -> bool {
        self.nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row))
    }

    /// How deep a row's lists go, if they hold nothing but lists and nulls. It is 0 if the row is missing.
    pub fn depth(&self, row: usize) -> usize {
        match &self.kind {
            _ if !self.is_valid(row) => 0,
            Kind::Tensors(tensors, _) => {
                tensors.dimensions(row).position(|size| size == 0).map_or(HAS_VALUE, |axis| axis + 1)
            }
            Kind::List(offsets, inner) => {
                let deeper = |deepest: usize, item| Some(deepest.max(inner.depth(item))).filter(|new| *new < HAS_VALUE);
                items(offsets, row).try_fold(0, deeper).map_or(HAS_VALUE, |deepest| deepest + 1)
            }
            Kind::Item(offsets, position, inner) => {
                items(offsets, row).nth(*position).map_or(0, |item| inner.depth(item))
            }
            Kind::Several(leaves) => leaves.iter().map(|leaf| leaf.depth(row)).max().unwrap_or(0),
            Kind::EmptyObject { .. } => HAS_VALUE,
        }
    }

    fn is_scalar(&self, row: usize, unwrapping: Unwrapping) -> bool {
        match &self.kind {
            _ if !self.is_valid(row) => false,
            Kind::Tensors(tensors, _) => unwrapping.rank(tensors, row) == 0 && tensors.dtype().complex_part().is_none(),
            Kind::List(offsets, inner) => {
                let items = items(offsets, row);
                unwrapping != Unwrapping::Nowhere
                    && items.len() == 1
                    && inner.is_scalar(items.start, unwrapping.inside())
            }
            Kind::Item(offsets, position, inner) => {
                items(offsets, row).nth(*position).is_some_and(|item| inner.is_scalar(item, unwrapping))
            }
            Kind::Several(leaves) => leaves.iter().any(|leaf| leaf.is_scalar(row, unwrapping)),
            Kind::EmptyObject { .. } => false,
        }
    }

    pub fn write(&self, row: usize, unwrapping: Unwrapping, out: &mut Encoder) -> Result<()> {
        match &self.kind {
            _ if !self.is_valid(row) => out.tag(tag::NULL),
            Kind::Tensors(tensors, numbers) => out.tensor(tensors, row, unwrapping.rank(tensors, row), *numbers)?,
            Kind::List(offsets, inner) => {
                if !self.is_scalar(row, unwrapping) {
                    out.sized(tag::LIST, items(offsets, row).len() as u64);
                }
                items(offsets, row).try_for_each(|item| inner.write(item, unwrapping.inside(), out))?;
            }
            Kind::Item(offsets, position, inner) => match items(offsets, row).nth(*position) {
                Some(item) => inner.write(item, unwrapping, out)?,
                None => out.tag(tag::NULL),
            },
            Kind::Several(leaves) => {
                // Lists of nulls only repeat the shape that a deeper leaf has too.
                let depth = self.depth(row);
                let limit = if depth == HAS_VALUE { leaves.len() } else { 1 };
                let mut present = leaves.iter().filter(|leaf| depth > 0 && leaf.depth(row) == depth).take(limit);
                match present.clone().count() {
                    0 => out.tag(tag::NULL),
                    1 => {}
                    count => out.sized(tag::STRUCT, count as u64),
                }
                present.try_for_each(|leaf| leaf.write(row, unwrapping, out))?;
            }
            Kind::EmptyObject { is_true: true } => out.tag(1),
            Kind::EmptyObject { .. } => out.sized(tag::STRUCT, 0),
        }
        Ok(())
    }

    /// Whether some rows are stored exactly as those of `other` from `start` on. That is much quicker to find than
    /// equality, and implies it.
    pub fn is_identical(&self, rows: Range<usize>, other: &Self, start: usize) -> bool {
        let (Kind::Tensors(own, _), Kind::Tensors(others, _)) = (&self.kind, &other.kind) else { return false };
        let values = own.start(rows.start)..own.start(rows.end);
        let other_values = others.start(start)..others.start(start + rows.len());
        let is_alike = |(row, other_row)| {
            self.is_valid(row) == other.is_valid(other_row) && own.dimensions(row).eq(others.dimensions(other_row))
        };
        let is_as_long = |(position, other)| own.values.get(position).len() == others.values.get(other).len();
        own.dtype() == others.dtype()
            && own.values.slice(values.clone()) == others.values.slice(other_values.clone())
            && rows.zip(start..).all(is_alike)
            && (own.values.offsets.is_none() || values.zip(other_values).all(is_as_long))
    }

    /// The dtype in which the numbers are best shown.
    pub fn dtype(&self) -> Option<DType> {
        match &self.kind {
            Kind::Tensors(_, Numbers::AsFloat32) => Some(DType::FLOAT32),
            Kind::Tensors(tensors, _) => Some(tensors.dtype()),
            Kind::List(_, inner) | Kind::Item(_, _, inner) => inner.dtype(),
            Kind::Several(leaves) => {
                let mut dtypes = leaves.iter().filter_map(Self::dtype);
                dtypes.next().filter(|first| dtypes.all(|dtype| dtype == *first))
            }
            Kind::EmptyObject { .. } => None,
        }
    }
}
